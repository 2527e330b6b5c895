{% macro seconds_into_visit(seconds) -%}
    {{ bucketwise.timestamp_of_moment('(epoch_second + ' ~ seconds ~ ') * 1000000') }}
{%- endmacro %}
