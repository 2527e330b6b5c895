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


{# {name, creation} of a table that several statements of the model `owner` read, and that is then dropped. #}
{% macro scratch_table(owner, name, select) %}
    {{ return(bucketwise.dialect('scratch_table')(owner, name, select)) }}
{% endmacro %}

{% macro default__ab_scratch_table(owner, name, select) %}
    {% set table = 'ab_scratch_' ~ name %}
    {{ return({'name': table, 'creation': 'create temporary table ' ~ table ~ ' as\n' ~ select}) }}
{% endmacro %}

{# A temporary table ends with its job. This one expires by itself if the run is killed. #}
{% macro bigquery__ab_scratch_table(owner, name, select) %}
    {% set table = owner.incorporate(path={'identifier': owner.identifier ~ '__' ~ name}) %}
    {{ return({'name': table, 'creation': 'create or replace table ' ~ table
        ~ ' options (expiration_timestamp = timestamp_add(current_timestamp(), interval 6 hour)) as\n' ~ select}) }}
{% endmacro %}
