{# The first day of an `append_only` table that may have changed since an experiment was last
   published, or 0 if any may have. #}
{% macro first_open_day(experiment) %}
    {% set previous = bucketwise.carried_computation(experiment) %}
    {% set is_same = previous and previous.definition_hash == experiment.definition_hash %}
    {{ return(previous.last_day + 1 - bucketwise.definitions().late_days if is_same else 0) }}
{% endmacro %}


{# The needs of a table whose days this run compares. With `append_only` they begin at the first day
   that is open, or that the ledger does not have as it is needed. #}
{% macro open_needs(plan, entry) %}
    {% set table = entry.table %}
    {% if not table.append_only %}
        {{ return(entry.needs) }}
    {% endif %}
    {% set sql %}
        with recorded as ({{ bucketwise.recorded_days() }})

        select min(day) as day
        from ({{ bucketwise.wanted_days(plan, entry.needs) }}) as wanted
        left join recorded using (source, day)
        where lacks and not coalesce(is_expired, false)
    {% endset %}
    {% set days = run_query(sql).columns[0].values() | reject('none') | map('int') | list %}
    {% for experiment in plan.experiments if table.name in experiment.facts or table.unit == experiment.unit %}
        {% do days.append([bucketwise.first_open_day(experiment), experiment.last_day] | min) %}
    {% endfor %}

    {% set needs = [] %}
    {% for need in entry.needs | selectattr('last_day', 'ge', days | min) %}
        {% do needs.append(dict(need, first_day=(need.first_day, days | min) | max)) %}
    {% endfor %}
    {{ return(needs) }}
{% endmacro %}
