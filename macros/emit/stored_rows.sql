{# The SQL of a model that stores the rows of several queries. `columns` maps each name to a type.

   What it returns is for people to read. The materialization gets the queries themselves, from
   `statements`, and runs them one at a time. #}
{% macro stored_rows(columns, queries) %}
    {% set shape = bucketwise.literal_rows(columns, []) %}
    {% do bucketwise.cache().update({('queries', model.name): [shape] + queries}) %}
    {% set selects = [shape] %}
    {% for query in queries %}
        {% do selects.append('(' ~ bucketwise.query_sql(query) ~ '\n)') %}
    {% endfor %}
    {{ return(selects | join('\n\nunion all\n\n')) }}
{% endmacro %}


{# What the model that is being stored has to run: a select with its columns, then any queries. #}
{% macro statements(sql) %}
    {{ return(bucketwise.cache().pop(('queries', model.name), [sql])) }}
{% endmacro %}


{# The statements that add the rows of these selects or queries to a table. Each has the memory, and
   the profile's time limit for a job, to itself. #}
{% macro inserts(relation, queries, columns=[]) %}
    {% set action = 'insert into ' ~ relation ~ (' (' ~ columns | join(', ') ~ ')' if columns else '') ~ '\n' %}
    {% set statements = [] %}
    {% for query in queries %}
        {% do statements.append(action ~ query if query is string else bucketwise.script(query, action)) %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}
