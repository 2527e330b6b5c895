{# The times of a bound table's rows. `midnights` is 'utc' or 'local' if they are days, stored as that midnight. #}

{% macro is_dated(table) %}
    {{ return(table.kinds.get(table.timestamp) == 'date' or table.midnights is not none) }}
{% endmacro %}


{# A row's time as a moment. A day becomes its first moment, or with `late` its last. Null without a time. #}
{% macro table_moment(plan, table, late=false) %}
    {% if not table.timestamp %}
        {{ return('cast(null as ' ~ bucketwise.type_of('integer') ~ ')') }}
    {% elif not bucketwise.is_dated(table) %}
        {{ return(bucketwise.stored_moment(table)) }}
    {% endif %}
    {% set day = bucketwise.table_day(plan, table) %}
    {{ return(bucketwise.midnight_sql(plan, day ~ ' + 1') ~ ' - 1' if late else bucketwise.midnight_sql(plan, day)) }}
{% endmacro %}


{% macro table_day(plan, table) %}
    {% if table.kinds.get(table.timestamp) == 'date' %}
        {{ return(bucketwise.day_of_date(bucketwise.column(bucketwise.guarded(table, table.timestamp)))) }}
    {% elif table.midnights == 'utc' %}
        {{ return(bucketwise.quotient(bucketwise.stored_moment(table), bucketwise.day_length())) }}
    {% endif %}
    {{ return(bucketwise.day_sql(plan, bucketwise.table_moment(plan, dict(table, midnights=none)))) }}
{% endmacro %}


{% macro stored_moment(table) %}
    {% set time = bucketwise.column(bucketwise.guarded(table, table.timestamp)) %}
    {{ return(bucketwise.moment_of_text(time) if table.kinds[table.timestamp] == 'text' else bucketwise.moment_of_timestamp(time)) }}
{% endmacro %}


{# The rows of a table that fall in these ranges of days and pass its `where`. Its partitions are read
   to the end of each range, or to the day `loaded_until`. #}
{% macro table_filter(table, ranges, loaded_until=none) %}
    {% set conditions = [] %}
    {% do conditions.append(bucketwise._time_filter(table, ranges)) if table.timestamp %}
    {% do conditions.append(bucketwise._partition_filter(table, ranges, loaded_until)) if table.partition_date %}
    {% do conditions.append(bucketwise.read_as('condition', table, table.where)) if table.where %}
    {{ return(conditions | join(' and ') or 'true') }}
{% endmacro %}


{# The rows that have no time, and would otherwise pass `table_filter`. #}
{% macro untimed_filter(table, ranges) %}
    {{ return(bucketwise._bare_time(table) ~ ' is null and ' ~ bucketwise.table_filter(dict(table, timestamp=none), ranges)) }}
{% endmacro %}


{% macro _bare_time(table) %}
    {{ return(bucketwise.stored_moment(table) if table.kinds[table.timestamp] == 'text'
        else bucketwise.column(bucketwise.guarded(table, table.timestamp))) }}
{% endmacro %}


{# The bare time column is compared with constants, which is what lets a warehouse skip partitions. #}
{% macro _time_filter(table, ranges) %}
    {% set kind = table.kinds[table.timestamp] %}
    {% set time = bucketwise._bare_time(table) %}
    {% set periods = [] %}
    {% for first, last in bucketwise.merged_ranges(ranges) %}
        {% set bounds = [] %}
        {% for day in [first, last + 1] %}
            {% set moment = day * bucketwise.day_length() if table.midnights == 'utc' else bucketwise.midnight(day) %}
            {% do bounds.append({
                'text': moment,
                'date': "'" ~ bucketwise.iso_date(day) ~ "'",
                'unzoned': "'" ~ bucketwise.iso_time(moment)[:19] ~ "'",
                'zoned': "'" ~ bucketwise.iso_time(moment)[:19] ~ "+00'",
            }[kind]) %}
        {% endfor %}
        {% do periods.append('{0} >= {1} and {0} < {2}'.format(time, *bounds)) %}
    {% endfor %}
    {{ return('(' ~ periods | join(' or ') ~ ')') }}
{% endmacro %}


{# A partition's date may be in another zone, or the day on which a late row was loaded. A row that has just been
   streamed has none yet. #}
{% macro _partition_filter(table, ranges, loaded_until) %}
    {% set date = bucketwise.column(bucketwise.guarded(table, table.partition_date)) %}
    {% set partitions = [] %}
    {% for first, last in bucketwise.merged_ranges(ranges) %}
        {% do partitions.append("{} between '{}' and '{}'".format(
            date, bucketwise.iso_date(first - 1), bucketwise.iso_date((loaded_until or last) + 1 + bucketwise.definitions().late_days))) %}
    {% endfor %}
    {{ return('(' ~ partitions | join(' or ') ~ ' or ' ~ date ~ ' is null)') }}
{% endmacro %}


{# 'utc' or 'local' if all the table's times in these ranges of days are at that midnight, as in a daily summary whose
   day is a timestamp. Taken as times, they would put a unit's first day before its entry. #}
{% macro find_midnights(plan, table, ranges) %}
    {% if not table.timestamp or bucketwise.is_dated(table) %}
        {{ return(none) }}
    {% endif %}
    {% set last_day = ranges | map('last') | max %}
    {# The last day is enough to clear most tables. #}
    {% for days in [[[last_day, last_day]], ranges] %}
        {% set sql %}
            select
                count(*) as row_count,
                count(case when mod(moment, {{ bucketwise.day_length() }}) = 0 then 1 end) as utc_count,
                count(case when moment = {{ bucketwise.midnight_sql(plan, bucketwise.day_sql(plan, 'moment')) }} then 1 end) as local_count
            from (
                select {{ bucketwise.stored_moment(table) }} as moment
                from {{ table.relation }}
                where {{ bucketwise.table_filter(table, days) }}
            ) as moments
        {% endset %}
        {% set row_count, utc_count, local_count = run_query(sql).rows | first | default([0, 0, 0]) %}
        {% if row_count not in (utc_count, local_count) %}
            {{ return(none) }}
        {% elif loop.last and row_count %}
            {{ return('utc' if utc_count == row_count else 'local') }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
