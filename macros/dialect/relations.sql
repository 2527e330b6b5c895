{# A ref for use in a view. Rendered, so that a run with --empty does not leave the view empty. #}
{% macro public_ref(name) %}
    {{ return(adapter.dispatch('name_in_view', 'bucketwise')(ref('bucketwise', name))) }}
{% endmacro %}

{# The catalog is named after the file, so a view that names it breaks when the file is copied or attached. #}
{% macro duckdb__name_in_view(relation) %}
    {{ return(relation.include(database=relation.database != this.database).render()) }}
{% endmacro %}

{% macro bigquery__name_in_view(relation) %}
    {{ return(relation.render()) }}
{% endmacro %}
