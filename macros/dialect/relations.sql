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


{# How ab_observations is kept. Every pass reads it. DuckDB reads the facts through a view as fast as it would read a
   copy; BigQuery bills each read, so there the facts are read once, into a narrow table. #}
{% macro observations_materialization() %}
    {{ return('view' if target.type == 'duckdb' else 'table') }}
{% endmacro %}
