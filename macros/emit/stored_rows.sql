{# The SQL of a model that stores the rows of several queries. `columns` maps each name to a type, and
   every query can read the `shared` stages.

   What it returns is for people to read. The materialization gets the queries themselves, from
   `queries_to_store`, and runs them one at a time. #}
{% macro stored_rows(columns, queries, shared=[]) %}
    {% set shape = bucketwise.literal_rows(columns, []) %}
    {% do bucketwise.cache().update({('queries', model.name): {'shape': shape, 'queries': queries, 'shared': shared}}) %}
    {% set selects = [shape] %}
    {% for query in queries %}
        {% do selects.append('(' ~ bucketwise.query_sql(query) ~ '\n)') %}
    {% endfor %}
    {{ return(bucketwise.query_sql({'stages': shared, 'select': selects | join('\n\nunion all\n\n')})) }}
{% endmacro %}


{# What the model that is being stored has to run: {shape, queries, shared}. The first is a select with its columns. #}
{% macro queries_to_store(sql) %}
    {% set whole = {'shape': sql, 'queries': [{'stages': [], 'select': sql}], 'shared': []} %}
    {{ return(bucketwise.cache().pop(('queries', model.name), whole)) }}
{% endmacro %}


{# The statements that add those rows to a table. Each query has the memory, and the profile's time limit
   for a job, to itself. Shared stages are in scratch tables meanwhile. #}
{% macro inserts(relation, rows, columns=[]) %}
    {% set action = 'insert into ' ~ relation ~ (' (' ~ columns | join(', ') ~ ')' if columns else '') ~ '\n' %}
    {% set statements, scratch, drops = [], [], [] %}
    {% for stage in rows.shared %}
        {% set table = bucketwise.scratch_table(relation, stage.name, bucketwise.query_sql(stage)) %}
        {% do statements.append(table.creation) %}
        {% do scratch.append(dict(stage, stages=[], select='select * from ' ~ table.name)) %}
        {% do drops.append(table.removal) %}
    {% endfor %}
    {% for query in rows.queries %}
        {% set own = bucketwise.statements_of(relation, dict(query, stages=scratch + query.stages, shape=rows.shape), action) %}
        {% do statements.extend(own.before + [own.sql] + own.after) %}
    {% endfor %}
    {{ return(statements + drops) }}
{% endmacro %}
