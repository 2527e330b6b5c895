{# Stops the computing of each experiment whose stored results came from rows that a table no longer has. #}
{% macro keep_where_days_are_lost() %}
    {% set run, stored = bucketwise.current_run(), bucketwise.stored_experiments() %}
    {% set changed = bucketwise.changed_coverage(run.experiments | selectattr('name', 'in', stored) | list) %}
    {% set losses = {} %}
    {% for experiment in run.experiments if experiment.computation_id in changed %}
        {% set found = bucketwise.losses(run, experiment, changed[experiment.computation_id], stored[experiment.name].is_frozen) %}
        {% do losses.update({experiment.computation_id: found | join(' and ')}) if found %}
    {% endfor %}
    {% if losses %}
        {% call statement('keep') %}
            update {{ bucketwise.own_relation('ab_plan') }}
            set action = 'kept', kept_because = case computation_id
                {%- for computation_id, words in losses.items() %}
                when {{ computation_id }} then {{ bucketwise.text(words) }}
                {%- endfor %} end
            where computation_id in ({{ losses | join(', ') }})
        {% endcall %}
    {% endif %}
{% endmacro %}


{# For each computation in which some day has fewer rows than were stored, or is counted in another way: all its stored
   days, with the rows that each `had` and `has`. #}
{% macro changed_coverage(experiments) %}
    {% set rows = [] %}
    {% for experiment in experiments %}
        {% do rows.append([experiment.computation_id, bucketwise.stored_experiments()[experiment.name].computation_id]) %}
    {% endfor %}
    {% set sql %}
        with days as (
            select pairs.computation_id, had.kind, had.subject, had.origin, had.day, had.row_count as had, coalesce(has.row_count, 0) as has
            from ({{ bucketwise.literal_rows({'computation_id': 'integer', 'stored_id': 'integer'}, rows) }}) as pairs
            inner join {{ this }} as had on pairs.stored_id = had.computation_id
            left join {{ this }} as has
                on pairs.computation_id = has.computation_id and had.origin = has.origin and coalesce(had.day, -1) = coalesce(has.day, -1)
            where had.kind not like '%assignment'
        )

        select * from days
        where computation_id in (select computation_id from days where has < had)
        order by day
    {% endset %}
    {% set changed = {} %}
    {% for row in (run_query(sql).rows if rows else []) %}
        {% do changed.setdefault(row.computation_id | int, []).append(
            dict(row.dict(), day=row.day and row.day | int, had=row.had | int, has=row.has | int)) %}
    {% endfor %}
    {{ return(changed) }}
{% endmacro %}


{# What each table has lost, in words. #}
{% macro losses(run, experiment, stored_days, is_frozen) %}
    {% set uses = bucketwise.covered_tables(run, experiment) | rejectattr('role', 'eq', 'assignment') | list %}
    {% set losses = {} %}
    {% for (role, name), of_table in bucketwise.by_table(stored_days).items() %}
        {% for in_utc, days in bucketwise.comparable_days(run, experiment, uses, role, name, of_table, stored_days) %}
            {% set lost = bucketwise.lost_days(days, is_frozen) %}
            {% if lost %}
                {% set share = ' some of the rows of' if lost | selectattr('has') | list else '' %}
                {% set span = '{}{} day{} from {}'.format(lost | length, ' UTC' * in_utc, 's' * (lost | length > 1),
                    bucketwise.iso_date(lost[0].day)) if lost[0].day else 'its roster' if share else 'all its rows' %}
                {% do losses.update({name: name ~ ' has lost' ~ share ~ ' ' ~ span}) if name not in losses or not share %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(losses.values() | list) }}
{% endmacro %}


{% macro by_table(stored_days) %}
    {% set tables = {} %}
    {% for day in stored_days %}
        {% do tables.setdefault((day.kind | replace('utc_', ''), day.subject), []).append(day) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}


{# One table's stored days that the experiment still needs, in lists that can be judged: [(in_utc, days)].

   If its filter, time column or zone has changed, today's counts say nothing of what it has lost. Then its rows are
   counted again with no filter and by UTC day, which can only give more than before. #}
{% macro comparable_days(run, experiment, uses, role, name, days, stored_days) %}
    {% set lists = [] %}
    {% for use in uses if use.origin in days | map(attribute='origin') %}
        {# UTC days may begin a day sooner, and the last may be cut short. #}
        {% do lists.append((use.in_utc, bucketwise.days_between(days | selectattr('origin', 'eq', use.origin),
            use.first_day - use.in_utc, experiment.last_day - use.in_utc))) %}
    {% endfor %}

    {% set of_role = uses | selectattr('role', 'eq', role) | rejectattr('in_utc') | list %}
    {% set same = of_role | selectattr('table.name', 'eq', name) | list %}
    {% set successors = same or of_role | rejectattr('table.name', 'in', stored_days | map(attribute='subject') | list) | list %}
    {% if lists or not successors %}
        {{ return(lists) }}
    {% endif %}

    {% set utc_days = days | selectattr('kind', 'eq', 'utc_' ~ role) | list %}
    {% set days = bucketwise.days_between(utc_days or days, successors[0].first_day, experiment.last_day) %}
    {% set counts = bucketwise.unfiltered_counts(run, experiment, successors) %}
    {% if none in counts or none in days | map(attribute='day') %}
        {# With times on one side alone, only the totals can be compared, and only if today's is of the whole table. #}
        {% set had = days | sum('had') %}
        {{ return([(false, [{'day': none, 'had': had, 'has': counts.get(none, had) if counts else 0}] if days else [])]) }}
    {% endif %}
    {% set recounted = [] %}
    {% for day in days %}
        {% do recounted.append(dict(day, has=counts.get(day.day, 0))) %}
    {% endfor %}
    {# A table of another name may be smaller, so it is only held to reach back as far. #}
    {% set first_day = counts | min | default(experiment.last_day + 1) %}
    {% set unreached = recounted | selectattr('day', 'lt', first_day - 1) | list %}
    {{ return([(utc_days != [], recounted if same else unreached)]) }}
{% endmacro %}


{% macro days_between(days, first, last) %}
    {% set kept = [] %}
    {% for day in days if day.day is none or first <= day.day <= last %}
        {% do kept.append(day) %}
    {% endfor %}
    {{ return(kept) }}
{% endmacro %}


{# {UTC day: rows} of these uses' tables together. A table without times has one day, none. #}
{% macro unfiltered_counts(run, experiment, uses) %}
    {% set counts = {} %}
    {% for use in uses %}
        {% set table = dict(use.table, where=none) %}
        {% set sql %}
            select
                {{ bucketwise.table_day(run, table) if not use.has_times else bucketwise.quotient(bucketwise.stored_moment(table), bucketwise.day_length()) }} as ab_day,
                count(*) as row_count
            from {{ table.relation }}
            where {{ bucketwise.table_filter(table, [[use.first_day - 1, experiment.last_day + 1]]) }}
                {%- if use.role == 'key' %}
                and {{ bucketwise.read_as('label', table, table.experiment) }} = {{ bucketwise.text(experiment.key) }}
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


{# The days, oldest first, whose missing rows are a loss. Rows also go for good reasons, and such a correction must not
   stop a live experiment: a voided order, a burst of bots, a load that ran twice. #}
{% macro lost_days(days, is_frozen) %}
    {% set empty = days | rejectattr('has') | list %}
    {% if empty and (is_frozen or empty[0] == days[0] or empty | sum('had') >= 5) %}
        {{ return(empty) }}
    {% endif %}

    {% set typical = (days | map(attribute='had') | sort)[days | length // 2] %}
    {% set shrunk, halved, copies = [], [], set([]) %}
    {% for day in days if day.has < day.had %}
        {% do shrunk.append(day) %}
        {% do halved.append(day) if 2 * day.has < [day.had, typical] | min %}
        {% do copies.add(day.had / (day.has or 0.01)) %}
    {% endfor %}
    {% if copies | length == 1 and copies | first in (2, 3, 4, 5) %}
        {{ return([]) }}
    {% elif halved | sum('had') - halved | sum('has') >= 20 and (is_frozen or halved[0] == days[0]) %}
        {{ return(halved) }}
    {% endif %}

    {# A purge takes the oldest rows and spares the newest, while a correction takes from all days alike. #}
    {% set expected = days[0].had * [days[-1].has / days[-1].had, 1] | min if days else 0 %}
    {% set is_purged = days and expected - days[0].has >= [0.2 * expected, 3 * expected ** 0.5, 20] | max %}
    {{ return(shrunk if is_purged else []) }}
{% endmacro %}
