{# One table's stored days that the experiment still needs, in lists that can be judged:
   [(in_utc, days)]. `stored_days` are those of all its tables. #}
{% macro comparable_days(run, experiment, role, name, days, stored_days) %}
    {% set uses = bucketwise.covered_tables(run, experiment) | selectattr('role', 'eq', role) | list %}
    {% set lists = [] %}
    {% for use in uses | selectattr('origin', 'in', days | map(attribute='origin') | list) %}
        {# UTC days may begin a day sooner, and the last may be cut short. #}
        {% do lists.append((use.in_utc, bucketwise._days_between(
            days | selectattr('origin', 'eq', use.origin) | list,
            use.first_day - use.in_utc, experiment.last_day - use.in_utc))) %}
    {% endfor %}

    {% set tables = uses | rejectattr('in_utc') | list %}
    {% set known = stored_days | map(attribute='subject') | list %}
    {% set successors = tables | selectattr('table.name', 'eq', name) | list
        or tables | rejectattr('table.name', 'in', known) | list %}
    {{ return(lists or (successors and [bucketwise._recounted_days(run, experiment, name, days, successors)])) }}
{% endmacro %}


{# If a table's name, filter, time column or zone has changed, today's counts say nothing of what it
   has lost. Its rows are then counted again with no filter and by UTC day, which can only give more
   than before. #}
{% macro _recounted_days(run, experiment, name, stored_days, successors) %}
    {% set utc_days = stored_days | selectattr('kind', 'eq', 'utc_' ~ successors[0].role) | list %}
    {% set days = bucketwise._days_between(
        utc_days or stored_days, successors[0].first_day, experiment.last_day) %}
    {% set counts = bucketwise._unfiltered_counts(run, experiment, successors) %}
    {% if days and (none in counts or none in days | map(attribute='day')) %}
        {# With times on one side alone, only the totals can be compared, and only if today's is of
           the whole table. #}
        {% set had = days | sum('had') %}
        {% set has = counts.get(none, had) if counts else 0 %}
        {{ return((false, [{'day': none, 'had': had, 'has': has}])) }}
    {% endif %}

    {% set recounted = [] %}
    {% for day in days %}
        {% do recounted.append(dict(day, has=counts.get(day.day, 0))) %}
    {% endfor %}
    {# A table of another name may be smaller, so it is only held to reach back as far. #}
    {% set first_day = counts | reject('none') | min | default(experiment.last_day + 1) %}
    {% set unreached = recounted | selectattr('day', 'lt', first_day - 1) | list %}
    {{ return((utc_days != [], recounted if successors[0].table.name == name else unreached)) }}
{% endmacro %}


{# A table without times has one day, none, which is always needed. #}
{% macro _days_between(days, first, last) %}
    {% set wanted = [none] + range(first, last + 1) | list %}
    {{ return(days | selectattr('day', 'in', wanted) | list) }}
{% endmacro %}


{# {UTC day: rows} of these uses' tables together. #}
{% macro _unfiltered_counts(run, experiment, uses) %}
    {% set counts = {} %}
    {% for use in uses %}
        {% set table = dict(use.table, where=none) %}
        {% set day_sql = bucketwise.quotient(bucketwise.stored_moment(table), bucketwise.day_length())
            if use.has_times else bucketwise.table_day(run, table) %}
        {% set sql %}
            select {{ day_sql }} as ab_day, count(*) as row_count
            from {{ table.relation }}
            where {{ bucketwise.table_filter(table, [[use.first_day - 1, experiment.last_day + 1]]) }}
                {%- if use.role == 'key' %}
                and {{ bucketwise.read_as('label', table, table.experiment) }}
                    = {{ bucketwise.text(experiment.key) }}
                {%- endif %}
            group by 1
        {% endset %}
        {% for day, row_count in run_query(sql).rows %}
            {% set day = day and day | int %}
            {% do counts.update({day: counts.get(day, 0) + row_count | int}) %}
        {% endfor %}
    {% endfor %}
    {{ return(counts) }}
{% endmacro %}
