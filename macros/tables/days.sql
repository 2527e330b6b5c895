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


{% macro day_sql(plan, moment) %}
    {% set cases = [] %}
    {% for stretch in plan.offsets %}
        {% set day = bucketwise.quotient(moment ~ (' + ' ~ stretch.offset if stretch.offset else ''), bucketwise.day_length()) %}
        {% if loop.last %}
            {{ return('case ' ~ cases | join(' ') ~ ' else ' ~ day ~ ' end' if cases else day) }}
        {% endif %}
        {# `least`, because the day on which clocks go back has 25 hours. #}
        {% do cases.append('when ' ~ moment ~ ' < ' ~ bucketwise.midnight(stretch.until_day)
            ~ ' then least(' ~ day ~ ', ' ~ (stretch.until_day - 1) ~ ')') %}
    {% endfor %}
{% endmacro %}


{% macro midnight_sql(plan, day) -%}
    ({{ day }}) * {{ bucketwise.day_length() }}
    {%- if plan.offsets | length > 1 %} - case
        {%- for stretch in plan.offsets[:-1] %} when {{ day }} < {{ stretch.until_day }} then {{ stretch.offset }}{% endfor %} else {{ plan.offsets[-1].offset }} end
    {%- elif plan.offsets[0].offset %} - {{ plan.offsets[0].offset }}{% endif %}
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
