{# Called as the model or seed that it stands in for: the statement that makes `this` a table with its columns
   and no rows. `sql` is a model's compiled SQL. Hooks are not run. #}
{% macro stand_in_creation(sql) %}
    {% if model.resource_type == 'seed' %}
        {% set rows, columns = load_agate_table(), [] %}
        {% for name in rows.column_names %}
            {% set type = model.config.column_types.get(name) or adapter.convert_type(rows, loop.index0) %}
            {% do columns.append('cast(null as ' ~ api.Column.translate_type(type) ~ ') as ' ~ adapter.quote(name)) %}
        {% endfor %}
        {% set sql = 'select ' ~ columns | join(', ') %}
    {% endif %}
    {{ return((config.get('sql_header') or '') ~ '\ncreate table ' ~ this ~ ' as ' ~ get_empty_subquery_sql(sql ~ '\n')) }}
{% endmacro %}
