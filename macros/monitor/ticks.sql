{# What the monitor does in this run: {ticks, problems}, with a tick for each experiment that has work. #}
{% macro _monitor_plan() %}
    {% set cache = bucketwise.cache() %}
    {% do bucketwise.require_materializations() %}
    {% if not bucketwise._mentions_monitor() %}
        {{ return({'ticks': [], 'problems': []}) }}
    {% elif 'monitor' not in cache %}
        {% set definitions = bucketwise.definitions() %}
        {% set experiments = definitions.experiments.values() | selectattr('monitor') | list if not flags.EMPTY else [] %}
        {% set stored = bucketwise.stored_ticks() if experiments else {} %}
        {% set usual, problems = [], {} %}
        {% for experiment in experiments if experiment.can_be_watched %}
            {% do usual.append(bucketwise._usual_tick(experiment, stored.get(experiment.name, {}))) %}
        {% endfor %}
        {% set ticks = bucketwise._complete_ticks(usual | select | list, problems) %}
        {% do cache.update(monitor={'ticks': ticks, 'problems': problems.values() | list}) %}
    {% endif %}
    {{ return(cache.monitor) }}
{% endmacro %}


{% macro ticks() %}
    {{ return(bucketwise._monitor_plan().ticks) }}
{% endmacro %}


{# Fails a tick, once every experiment that no problem concerns has been watched. In a whole build, the daily run
   lists the problems that they share. #}
{% macro raise_monitor_problems() %}
    {% set problems = bucketwise._monitor_plan().problems %}
    {% if bucketwise._mentions_monitor() and 'model.bucketwise.ab_problems' not in selected_resources %}
        {# An experiment that has ended may be frozen, and then may name a metric that is gone. #}
        {% set definitions = bucketwise.definitions() %}
        {% set ended = definitions.experiments.values() | selectattr('until') | selectattr('until', 'le', definitions.now) %}
        {% set problems = problems + definitions.problems | rejectattr('experiment', 'in', ended | map(attribute='name') | list) | list %}
    {% endif %}
    {{ return(bucketwise.raise_problems(problems)) }}
{% endmacro %}


{# A quick test, so that a project without the monitor does not resolve its definitions twice at once. #}
{% macro _mentions_monitor() %}
    {% set written = bucketwise.definition_holders({'problems': []}) | map(attribute='ab') | list + [var('ab_defaults', none)] %}
    {{ return('monitor' in written | string | lower) }}
{% endmacro %}


{# A tick computes the windows of [starts_at, ends_at), and reads assignments from the day `assigned_from`. Usually
   both are a day back. None if there is nothing to do. #}
{% macro _usual_tick(experiment, previous) %}
    {% set definitions, settings = bucketwise.definitions(), bucketwise.monitor_settings() %}
    {% set now, window, lateness = definitions.now, settings.window, settings.spans[-1] * settings.hour %}
    {% set is_running = not experiment.until or now < experiment.until %}
    {% set ends_at = now // window * window if is_running else experiment.until %}
    {% set is_rebuilt = experiment.name in definitions.rebuild %}
    {# Settled windows are never computed again, since their rows may have expired. #}
    {% set has_settled = previous and previous.ends_at == experiment.until and previous.ticked_at >= previous.ends_at + lateness %}
    {% set is_clock_set_back = previous and now < previous.ticked_at %}
    {% set is_wanted = not has_settled or is_clock_set_back if previous else is_running or is_rebuilt %}
    {% if not is_wanted or ends_at <= experiment.start or (experiment.assign and experiment.assign.employees_only) %}
        {{ return(none) }}
    {% endif %}

    {# A tick whose clock was ahead had no rows for the windows that were still to come. #}
    {% set reached = bucketwise._last_window(experiment) if is_clock_set_back else previous.ends_at if previous else 0 %}
    {% set resumes_at = ([reached, ends_at] | min - lateness) // window * window if not is_rebuilt else 0 %}
    {{ return({
        'name': experiment.name, 'experiment': experiment, 'previous': previous, 'number': previous.tick + 1 if previous else 1,
        'is_running': is_running, 'has_settled': has_settled, 'starts_at': [resumes_at, 0] | max, 'ends_at': ends_at,
        'assigned_from': bucketwise.day_of([ends_at - lateness, experiment.enrol_from] | max),
    }) }}
{% endmacro %}


{# The ticks, compiled. One goes further back if its definitions have changed, or if the ledger lacks its members. #}
{% macro _complete_ticks(usual, problems) %}
    {% set ticks, widened, ready = bucketwise.compile_ticks(usual, problems), [], [] %}
    {% for tick in ticks %}
        {% do widened.append(dict(tick, starts_at=tick.starts_at if tick.previous.hash == tick.hash else 0,
            assigned_from=[tick.assigned_from, tick.stored_members.until_day] | min)) %}
    {% endfor %}
    {% for tick in (ticks if widened == ticks else bucketwise.compile_ticks(widened, problems))
        if not tick.has_settled or bucketwise._has_rows_on_first_day(tick.plan) %}
        {% for metric, reason in tick.unwatched.items() %}
            {% do log("bucketwise: the monitor cannot watch '" ~ metric ~ "' in '" ~ tick.name ~ "': " ~ reason, info=true) %}
        {% endfor %}
        {% do ready.append(tick) %}
    {% endfor %}
    {{ return(ready) }}
{% endmacro %}


{% macro _last_window(experiment) %}
    {{ return(run_query('select max(starts_at) as starts_at from ' ~ bucketwise.own_relation('ab_stored_ticks')
        ~ " where entry = 'window' and experiment = " ~ bucketwise.text(experiment.name)).rows[0][0] | int) }}
{% endmacro %}


{# Whether the rows that a tick would read are still there. The oldest expire first. #}
{% macro _has_rows_on_first_day(plan) %}
    {% for fact in plan.facts %}
        {% set day = plan.fact_days[fact.name][0][0] %}
        {% if run_query('select 1 as one from ' ~ fact.relation ~ ' where ' ~ bucketwise.table_filter(fact, [[day, day]]) ~ ' limit 1').rows %}
            {{ return(true) }}
        {% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}
