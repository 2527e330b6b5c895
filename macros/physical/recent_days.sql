{# Narrows a pass to the units whose sums can change on `from_day` or later: those that join the
   metric then, or have a row then. It reads all their rows, so it is right for any aggregate that is
   a value for each unit. Its sums for earlier days are incomplete, and are not stored.

   Quantiles and percentile caps depend on all units, so their passes stay whole. #}
{% macro narrow_to_recent_days(plan, pass, from_day) %}
    {% set readers = plan.experiments | selectattr('computation_id', 'in', pass.readers) %}
    {% if from_day <= readers | map(attribute='first_day') | min or bucketwise.needs_all_units(pass.sums | map(attribute='term') | list) %}
        {{ return(none) }}
    {% endif %}
    {% set entered_from = bucketwise.midnight(from_day) - [pass.closes_after - 1, 0] | max %}
    {% set is_credited_on_joining = pass.is_pre_period or pass.is_windowed or not pass.facts %}
    {% set joins_later = pass.closes_after or bucketwise.untimed_facts(plan, pass.facts) %}
    {% do pass.update(from_day=from_day, entered_from=entered_from,
        counts_joining=is_credited_on_joining or joins_later, counts_rows=not is_credited_on_joining) %}

    {% do pass.member_filters.append('units.entered_at >= ' ~ entered_from if is_credited_on_joining
        else 'units.unit_id in (select unit_id from active_units)') %}
    {% if pass.facts %}
        {% do pass.steps.insert(0, 'find_active_units') %}
        {% do pass.row_filters.update(active=bucketwise.column_name(pass.unit, 'id') ~ ' in (select unit_id from active_units)') %}
        {% do pass.row_filters.update(recent='coalesce(day, {0}) >= {0}'.format(bucketwise.day_of(entered_from - pass.lookback))) if pass.is_windowed %}
    {% endif %}
{% endmacro %}


{% macro needs_all_units(terms) %}
    {{ return(terms | selectattr('cap') | selectattr('cap.percentile') | list != []
        or terms | selectattr('observations') | selectattr('how.steps') | list != []) }}
{% endmacro %}


{# `active_units`. #}
{% macro find_active_units(plan, pass, stages) %}
    {% set selects = [] %}
    {% do selects.append('select {} as unit_id from {}'.format(
        bucketwise.column_name(pass.unit, 'id'), bucketwise.recent_rows(plan, pass))) if pass.counts_rows %}
    {% do selects.append('select unit_id from {} where computation_id in ({}) and entered_at >= {}'.format(
        plan.relations.units, pass.readers | join(', '), pass.entered_from)) if pass.counts_joining %}
    {% call bucketwise.stage(stages, 'active_units', is_reused=true) %}
        select distinct unit_id from ({{ selects | join('\n        union all ') }}) as active
    {% endcall %}
{% endmacro %}


{# What follows `from` in a select of the observations that a pass has on its days. #}
{% macro recent_rows(plan, pass) -%}
    {{ plan.relations.observations }}
        where fact in {{ bucketwise.fact_numbers(plan, pass.facts) }} and day >= {{ pass.from_day }} and {{ pass.row_filters.matches or 'true' }}
{%- endmacro %}
