{# For each query, why the warehouse cannot bind it, or none. Jinja cannot catch an error, so the warehouse must. #}
{% macro binding_errors(queries) %}
    {{ return(adapter.dispatch('binding_errors', 'bucketwise')(queries)) }}
{% endmacro %}

{% macro duckdb__binding_errors(queries) %}
    {% set sql %}
        select case when plan ->> 'error_type' not in ('serialization', 'not implemented') then plan ->> 'error_message' end
        from (
            select position, json_serialize_plan(query) as plan
            from ({{ bucketwise.literal_rows({'position': 'integer', 'query': 'text'}, zip(range(queries | length), queries) | list) }})
        )
        order by position
    {% endset %}
    {{ return(run_query(sql).columns[0].values() | list) }}
{% endmacro %}

{% macro bigquery__binding_errors(queries) %}
    {{ return([none] * queries | length) }}
{% endmacro %}
