{# `key_changes`: what each day adds to the value of each member's keys. A history is then a running
   sum of days, whatever the aggregate. A key that falls back below a threshold adds -1. #}
{% macro find_changes(plan, pass, stages) %}
    {% set source = stages[-1].name %}
    {% set member = bucketwise.member_of(pass) | join(', ') %}
    {% set key = ([member] + pass.key_columns) | join(', ') %}
    {% call bucketwise.stage(stages, 'key_days') %}
        select
            {{ key }}, day
            {%- for partial in pass.partials.values() %},
            {{ partial.combine if not pass.has_one_row_a_key }}(cast({{ partial.name }} as {{ bucketwise.type_of('float') }})) as {{ partial.name }}
            {%- endfor %}
        from {{ source }}
        {{ 'group by ' ~ key ~ ', day' if not pass.has_one_row_a_key }}
    {% endcall %}

    {% call bucketwise.stage(stages, 'key_changes') %}
        select
            {{ member }}, day
            {%- for sum in pass.sums %},
            {{ bucketwise.daily_change(bucketwise.lone_day_frames() if sum.is_additive else pass.frames, sum, key) }} as {{ sum.name }}
            {%- endfor %}
        from key_days
    {% endcall %}
{% endmacro %}


{# SQL for the finish of a value's partials up to this day, less that up to the day before. #}
{% macro daily_change(frames, value, partition) %}
    {% set finishes = [] %}
    {% for frame in frames %}
        {% set combined = {} %}
        {% for role, partial in value.partials.items() %}
            {% do combined.update({role: frame.format(partition=partition, **partial)}) %}
        {% endfor %}
        {% do finishes.append('(' ~ value.finish.format(**combined) ~ ')') %}
    {% endfor %}
    {{ return(finishes | join('\n                - ')) }}
{% endmacro %}


{% macro running_frames() %}
    {% set frame = '{combine}({name}) over (partition by {partition} order by day rows between unbounded preceding and ' %}
    {{ return([frame ~ 'current row)', frame ~ '1 preceding)']) }}
{% endmacro %}


{# For a day whose change does not depend on any before it. #}
{% macro lone_day_frames() %}
    {{ return(['{name}']) }}
{% endmacro %}
