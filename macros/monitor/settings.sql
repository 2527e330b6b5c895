{# Durations in microseconds. `spans` are the hours before a tick that are tested. Each tick computes again the windows
   of the longest, which is therefore how late a row may be. A unit in two variants is left out from `forgets` before. #}
{% macro monitor_settings() %}
    {% set minute = 60 * 1000000 %}
    {{ return({
        'window': 10 * minute,
        'hour': 60 * minute,
        'warm_up': 210 * minute,
        'spans': [4, 24],
        'forgets': 12 * 60 * minute,
    }) }}
{% endmacro %}


{# Windows are numbered from the epoch. #}
{% macro window_of(moment) %}
    {{ return(bucketwise.quotient(moment, bucketwise.monitor_settings().window)) }}
{% endmacro %}
