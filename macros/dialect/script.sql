{# What to send to the warehouse to run a query, or an `action` such as an insert on it. #}
{% macro script(query, action='') %}
    {{ return(bucketwise.dialect('script')(query, action)) }}
{% endmacro %}

{% macro default__ab_script(query, action) %}
    {{ return(action ~ bucketwise.query_sql(query)) }}
{% endmacro %}

{# BigQuery plans a CTE anew at each reference, so a chain of them multiplies until the query is
   refused as too complex. #}
{% macro bigquery__ab_script(query, action) %}
    {{ return(bucketwise.script_with_temporary_tables(query, action)) }}
{% endmacro %}
