{# Stores each unit's rows together, so that a join finds them in the processor's cache. #}
{% macro ordered_units(plan) %}
    {% do plan.update(unit_order=bucketwise.in_order('unit_id')) %}
{% endmacro %}
