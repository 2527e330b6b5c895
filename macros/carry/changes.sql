{# What each pending computation must compute, and what it carries from its previous one:
   {computation_id: {previous_id, from_days, subtracted, tested_from}}.

   from_days     {block: the first day whose sums are computed}. It is past the last if none is
   subtracted    the blocks from whose earlier days leavers are taken out
   tested_from   the first day whose results are computed #}
{% macro changes(plan) %}
    {% if 'changes' not in plan %}
        {% set changed, changes = bucketwise._changed_subjects(plan), {} %}
        {% set blocks = [] %}
        {% for block in plan.blocks %}
            {% set terms = block.terms.values() | list %}
            {% do blocks.append(dict(terms[0], number=block.number, readers=set([]).union(*terms | map(attribute='readers')),
                needs_all_units=bucketwise.needs_all_units(terms))) %}
        {% endfor %}
        {% for experiment in plan.experiments %}
            {% set own = changed.get(experiment.computation_id, {}) %}
            {% do changes.update({experiment.computation_id: bucketwise._change(experiment, blocks, own)}) %}
        {% endfor %}
        {% do plan.update(changes=changes) %}
    {% endif %}
    {{ return(plan.changes) }}
{% endmacro %}


{% macro _change(experiment, blocks, changed) %}
    {% set previous, first_day, never = bucketwise.carried_computation(experiment), experiment.first_day, experiment.last_day + 1 %}
    {% set until = fromjson(previous.inputs).counted_until if previous and 'all sums' not in changed else experiment.start %}
    {% set new_from = never if until == experiment.counted_until else bucketwise.day_of([until, experiment.counted_until] | min) %}
    {% set members_from = changed.get('members', {}).get('since_start', never) %}
    {# Infinity cannot be subtracted. #}
    {% set stayers_from = changed.get('members' if 'infinite' in changed else 'with leavers', {}).get('since_start', never) %}

    {% set from_days, subtracted = {}, [] %}
    {% for block in blocks if experiment.computation_id in block.readers %}
        {% set can_subtract = block.facts and not block.needs_all_units %}
        {% set days = [never, new_from, stayers_from if can_subtract else members_from] %}
        {% do days.append(first_day) if 'block ' ~ block.number in changed %}
        {% for fact in block.facts if 'fact ' ~ fact in changed %}
            {% do days.append(bucketwise._first_day_touched(experiment, block, changed['fact ' ~ fact]) or never) %}
        {% endfor %}
        {# A percentile cap is that of the last day, on every day. #}
        {% set cap_moves = block.needs_all_units and not block.how.steps and (days | min < never or until != experiment.counted_until) %}
        {% set from_day = first_day if cap_moves else [days | min, first_day] | max %}
        {% do from_days.update({block.number: from_day}) %}
        {% do subtracted.append(block.number) if can_subtract and members_from < from_day %}
    {% endfor %}

    {% set tested_from = (from_days.values() | list + [experiment.last_day]) | min %}
    {{ return({
        'previous_id': previous.computation_id if previous else none,
        'from_days': from_days,
        'subtracted': subtracted,
        'tested_from': first_day if 'results' in changed else tested_from,
    }) }}
{% endmacro %}


{# A pre-period is credited on the day that each unit joins, so a change in it touches all days. #}
{% macro _first_day_touched(experiment, block, change) %}
    {% if block.is_pre_period %}
        {{ return(experiment.first_day if change.day <= bucketwise.day_of(experiment.pre_period.until - 1) else none) }}
    {% endif %}
    {{ return(change.since_start) }}
{% endmacro %}


{# {computation_id: {subject: {day, since_start}}}: the first day on which a fingerprint differs from the
   previous computation's, and the first such in the experiment's own days. #}
{% macro _changed_subjects(plan) %}
    {% set fingerprints = bucketwise.own_relation('ab_fingerprints') %}
    {% set health = bucketwise.existing(bucketwise.own_relation('ab_stored_health')) %}
    {% set sql %}
        with pairs as (
            {{ bucketwise.carried_pairs(plan) }}
        ),

        earlier as (
            select pairs.computation_id, subject, day, fingerprint, first_day
            from pairs inner join {{ fingerprints }} as fingerprints on pairs.previous_id = fingerprints.computation_id
        ),

        both_sides as (
            select computation_id, subject, day, fingerprint, first_day
            from pairs inner join {{ fingerprints }} as fingerprints using (computation_id)
            union all
            select * from earlier where subject <> 'with leavers'
            union all
            select computation_id, 'with leavers', day, fingerprint, first_day from earlier where subject = 'members'
        )

        select
            computation_id, subject, min(day) as day,
            min(case when day = 0 then first_day when day >= first_day then day end) as since_start
        from (
            select computation_id, subject, day, first_day
            from both_sides
            where subject <> 'left out'
            group by computation_id, subject, day, first_day
            having count(*) = 1 or min(fingerprint) <> max(fingerprint)
        ) as differing
        group by computation_id, subject
        {%- if health %}
        union all
        select distinct pairs.computation_id, 'infinite', 0, 0
        from pairs inner join {{ health }} as health on pairs.previous_id = health.computation_id
        where health.check_name = 'infinite_values'
        {%- endif %}
    {% endset %}
    {% set changed = {} %}
    {% for id, subject, day, since_start in (run_query(sql).rows if plan.experiments and bucketwise.is_building() else []) %}
        {% do changed.setdefault(id | int, {}).update({subject: {'day': day | int, 'since_start': since_start | int}}) %}
    {% endfor %}
    {{ return(changed) }}
{% endmacro %}


{# The ids of the pending computations that carry some days' results, as a list for SQL's `in`. #}
{% macro carrying_ids() %}
    {% set plan, ids = bucketwise.work() and bucketwise.current_run(), [] %}
    {% for experiment in plan.experiments if bucketwise.changes(plan)[experiment.computation_id].tested_from > experiment.first_day %}
        {% do ids.append(experiment.computation_id) %}
    {% endfor %}
    {{ return('(' ~ (ids | join(', ') or -1) ~ ')') }}
{% endmacro %}
