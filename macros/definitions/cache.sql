{# A dict that lives for one dbt invocation. `graph` is the one object that all nodes share, once
   parsing is over. #}
{% macro cache() %}
    {% if not execute %}
        {{ return({}) }}
    {% endif %}
    {% set kept = graph.setdefault('bucketwise', {}) %}
    {{ return(kept.setdefault(invocation_id, {})) }}
{% endmacro %}
