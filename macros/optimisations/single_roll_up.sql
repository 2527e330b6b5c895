{# The sign is always 1. A sum over both sides of the join keeps DuckDB from aggregating twice. #}
{% macro single_roll_up(plan, pass) %}
    {% do pass.update(roll_up_weight=' * sign(series)') %}
    {{ return('roll_up' in pass.steps) }}
{% endmacro %}
