{# Many experiments are read back a few at a time, which is quicker if each one's rows lie together. #}
{% macro ordered_figures(plan, pass) %}
    {% if pass.readers | length > 12 %}
        {% do pass.update(row_order=bucketwise.in_order('series')) %}
        {{ return(true) }}
    {% endif %}
{% endmacro %}
