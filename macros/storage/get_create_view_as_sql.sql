{# Takes the place of dbt's macro, for this package's models alone. When `dbt clone` makes a view of a Python model,
   dbt passes no `sql`, though `compiled_code` holds the select. #}
{% macro get_create_view_as_sql(relation, sql) %}
    {{ return(dbt.get_create_view_as_sql(relation, sql or compiled_code)) }}
{% endmacro %}
