{# Most of a fact's many observations match most of its rows. Testing for that costs more than it saves. #}
{% macro unfiltered_rows(plan, pass) %}
    {% set read = bucketwise.observations_of(pass.sums | map(attribute='term') | list) %}
    {% set defined = bucketwise.definitions().observations.values() | selectattr('fact', 'in', pass.facts) | list %}
    {% if read | length > [10, defined | length / 2] | max %}
        {% do pass.row_filters.pop('matches') %}
        {{ return(true) }}
    {% endif %}
{% endmacro %}
