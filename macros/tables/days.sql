{# Days in ab_timezone, as integer SQL. The zone's clock changes are worked out here, so the warehouse needs no zone data. #}

{% macro day_length() %}{{ return(86400 * 1000000) }}{% endmacro %}


{# Stretches of days over which midnight keeps one offset from UTC: [{offset, until_day}], the last one open. #}
{% macro midnight_offsets(first_day, last_day) %}
    {% set day_length = bucketwise.day_length() %}
    {% set stretches = [] %}
    {% for day in range(first_day, last_day + 2) if not stretches or bucketwise.definitions().timezone != 'UTC' %}
        {% set offset = day * day_length - bucketwise.midnight(day) %}
        {% if not stretches or offset != stretches[-1].offset %}
            {% do stretches[-1].update(until_day=day) if stretches %}
            {% do stretches.append({'offset': offset}) %}
        {% endif %}
    {% endfor %}
    {{ return(stretches) }}
{% endmacro %}


{% macro day_sql(run, moment) %}
    {% set cases = [] %}
    {% for stretch in run.offsets %}
        {% set day = bucketwise.quotient(moment ~ (' + ' ~ stretch.offset if stretch.offset else ''), bucketwise.day_length()) %}
        {% if loop.last %}
            {{ return('case ' ~ cases | join(' ') ~ ' else ' ~ day ~ ' end' if cases else day) }}
        {% endif %}
        {# `least`, because the day on which clocks go back has 25 hours. #}
        {% do cases.append('when ' ~ moment ~ ' < ' ~ bucketwise.midnight(stretch.until_day)
            ~ ' then least(' ~ day ~ ', ' ~ (stretch.until_day - 1) ~ ')') %}
    {% endfor %}
{% endmacro %}


{% macro midnight_sql(run, day) -%}
    ({{ day }}) * {{ bucketwise.day_length() }}
    {%- if run.offsets | length > 1 %} - case
        {%- for stretch in run.offsets[:-1] %} when {{ day }} < {{ stretch.until_day }} then {{ stretch.offset }}{% endfor %} else {{ run.offsets[-1].offset }} end
    {%- elif run.offsets[0].offset %} - {{ run.offsets[0].offset }}{% endif %}
{%- endmacro %}


{# Ranges of days, both ends included, with those that touch joined into one. #}
{% macro merged_ranges(ranges) %}
    {% set merged = [] %}
    {% for first, last in ranges | sort %}
        {% if merged and first <= merged[-1][1] + 1 %}
            {% do merged.append([merged[-1][0], [merged.pop()[1], last] | max]) %}
        {% else %}
            {% do merged.append([first, last]) %}
        {% endif %}
    {% endfor %}
    {{ return(merged) }}
{% endmacro %}


{# The rows of a user's table that fall on these days and pass its `where`.
   The bare time column is compared with constants, which is what lets a warehouse skip partitions. #}
{% macro table_filter(run, table, ranges) %}
    {% set kinds = run.kinds[table.relation] %}
    {% set periods, partitions = [], [] %}
    {% for first, last in bucketwise.merged_ranges(ranges) if table.timestamp %}
        {% set time, kind, bounds = bucketwise.column(table.timestamp), kinds[table.timestamp], [] %}
        {% for day in [first, last + 1] %}
            {% do bounds.append(bucketwise.iso_date(day) if kind == 'date'
                else bucketwise.iso_time(bucketwise.midnight(day))[:19] ~ ('+00' if kind == 'zoned' else '')) %}
        {% endfor %}
        {% set period = [time ~ " >= '" ~ bounds[0] ~ "'", time ~ " < '" ~ bounds[1] ~ "'"] if kind != 'text' else
            [bucketwise.table_moment(run, table) ~ ' between ' ~ bucketwise.midnight(first) ~ ' and ' ~ (bucketwise.midnight(last + 1) - 1)] %}
        {% if table.partition_date %}
            {# The partition's date may be in another zone, or the day on which a late row was loaded. #}
            {% do partitions.append(bucketwise.column(table.partition_date) ~ " between '" ~ bucketwise.iso_date(first - 1)
                ~ "' and '" ~ bucketwise.iso_date(last + 1 + bucketwise.definitions().late_days) ~ "'") %}
            {% do period.append(partitions[-1]) %}
        {% endif %}
        {% do periods.append(period | join(' and ')) %}
    {% endfor %}
    {% set conditions = ['(' ~ periods | join(' or ') ~ ')'] if periods else [] %}
    {# Partitions are pruned only by a condition on their column alone. #}
    {% do conditions.append('(' ~ partitions | join(' or ') ~ ')') if partitions[1:] %}
    {% do conditions.append(bucketwise.as_condition(table.where, kinds[table.where])) if table.where %}
    {{ return(conditions | join(' and ') or 'true') }}
{% endmacro %}


{# A table's time as a moment. A DATE becomes its day's first moment, or with `late` its last. Null without a time. #}
{% macro table_moment(run, table, late=false) %}
    {% if not table.timestamp %}
        {{ return('cast(null as ' ~ bucketwise.type_of('integer') ~ ')') }}
    {% elif run.kinds[table.relation][table.timestamp] == 'text' %}
        {{ return(bucketwise.moment_of_text(bucketwise.column(table.timestamp), "bucketwise: dbt_project.yml, table '" ~ table.name
            ~ "': `timestamp: " ~ table.timestamp ~ '` is text that does not look like 2026-03-02 14:30:00. Convert it to a timestamp, '
            ~ 'or to a date if it has no time of day. The text is: ')) }}
    {% elif run.kinds[table.relation][table.timestamp] != 'date' %}
        {{ return(bucketwise.moment_of_timestamp(bucketwise.column(table.timestamp))) }}
    {% endif %}
    {% set day = bucketwise.day_of_date(bucketwise.column(table.timestamp)) %}
    {{ return(bucketwise.midnight_sql(run, day ~ ' + 1') ~ ' - 1' if late else bucketwise.midnight_sql(run, day)) }}
{% endmacro %}
