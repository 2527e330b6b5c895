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
    {% set variables = 'ab_error_' ~ range(queries | length) | join(', ab_error_') %}
    {% set script %}
        declare {{ variables }} string;
        {%- for query in queries %}
        begin
            execute immediate {{ bucketwise.text(query) }};
        exception when error then
            set ab_error_{{ loop.index0 }} = @@error.message;
        end;
        {%- endfor %}
        select {{ variables }}
    {% endset %}
    {% set errors = [] %}
    {% for message in run_query(script).rows[0] %}
        {# A partition filter is asked for only of a query that binds. Positions are in SQL that the user never sees. #}
        {% set is_bound = not message or 'partition elimination' in message %}
        {% do errors.append(none if is_bound else modules.re.sub('^Query error: | at \\[\\d+:\\d+\\]', '', message).rstrip('.?') ~ '.') %}
    {% endfor %}
    {{ return(errors) }}
{% endmacro %}
