{# A unit's rows are joined once for each facet. Summing by the cross of two slicings halves that,
   and the cross is still small. #}
{% macro paired_slicings(plan) %}
    {% do plan.update(slicings_per_facet=2) %}
{% endmacro %}
