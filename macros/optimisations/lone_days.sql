{# A window's or a pre-period's rows are all credited to one day, so they need no running total. #}
{% macro lone_days(plan, pass) %}
    {% if 'find_changes' in pass.steps and (pass.is_pre_period or pass.is_windowed) %}
        {% do pass.update(frames=bucketwise.lone_day_frames()) %}
        {{ return(true) }}
    {% endif %}
{% endmacro %}
