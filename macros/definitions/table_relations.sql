{# Refers to every table in the vars, so that the calling model comes after them in the DAG.
   It runs at parse time too, and leaves malformed entries for definitions() to report. #}
{% macro table_relations() %}
    {% set relations = [] %}
    {% set lists = [var('ab_assignments', []), var('ab_facts', [])] | select('sequence') %}
    {% for table in lists | map('list') | sum(start=[]) | select('mapping') %}
        {% if table.model and table.model is string %}
            {% do relations.append(builtins.ref((table.package or project_name) | string, table.model)) %}
        {% elif bucketwise.is_source(table.source) %}
            {% do relations.append(builtins.source(*table.source)) %}
        {% endif %}
    {% endfor %}
    {{ return(relations) }}
{% endmacro %}


{% macro is_source(value) %}
    {{ return(value is sequence and value | length == 2 and value | select('string') | list == value) }}
{% endmacro %}
