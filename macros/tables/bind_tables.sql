{# Has the warehouse bind every expression of these tables, reading no data.

   Returns {problems, kinds}; kinds[table.relation][expression] is the expression's kind of type.
   With `may_be_unbuilt`, a table that does not exist yet is no problem, and is taken to have the usual types. #}
{% macro inspect_tables(tables, may_be_unbuilt=false) %}
    {% set problems, kinds = [], {} %}
    {% for table in tables %}
        {% set uses = bucketwise.table_expressions(table) %}
        {% set found = kinds.setdefault(table.relation, {}) %}
        {% set expressions = uses | map(attribute='expression') | unique(case_sensitive=true) | list %}
        {% set query = bucketwise.probe(table, expressions) %}
        {% set error = bucketwise.binding_errors([query])[0] %}
        {% set table_error = error and bucketwise.binding_errors([bucketwise.probe(table, ['1'])])[0] %}
        {% if table_error and may_be_unbuilt %}
            {% for use in uses %}
                {% do found.setdefault(use.expression, use.accepts[0] if use.accepts else 'text') %}
            {% endfor %}
        {% elif table_error %}
            {% do problems.append({'file': 'dbt_project.yml', 'subject': "table '" ~ table.name ~ "'", 'message':
                'it cannot be read: ' ~ table_error.split() | join(' ') ~ ' Build or load it first, or correct its name.'}) %}
        {% elif error %}
            {% do problems.extend(bucketwise.unbound_problems(table, uses)) %}
        {% else %}
            {% do found.update(zip(expressions, bucketwise.column_kinds(query))) %}
            {% for use in uses if found[use.expression] == 'nested' or (use.accepts and found[use.expression] not in use.accepts) %}
                {% do problems.append({'file': use.file, 'subject': use.subject, 'message': '`' ~ use.key ~ ': ' ~ use.expression ~ '` '
                    ~ use.get('mend', 'holds several values. Name one of them, as in COLUMN.FIELD.')}) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {{ return({'problems': problems, 'kinds': kinds}) }}
{% endmacro %}


{# The expressions stand in `where` too, since aggregates and window functions are refused there.
   Times get a condition of their own, for tables that require a partition filter. #}
{% macro probe(table, expressions) %}
    {% set columns, conditions, filters = [], [], ['false'] %}
    {% for expression in expressions %}
        {% set sql = bucketwise.column(expression) %}
        {% do columns.append(sql ~ ' as ab_probe_' ~ loop.index) %}
        {% do conditions.append(sql ~ ' is null') %}
        {% do filters.append(sql ~ ' is null') if expression in (table.timestamp, table.partition_date) %}
    {% endfor %}
    {{ return('select ' ~ columns | join(', ') ~ ' from ' ~ table.relation
        ~ ' where ' ~ filters | join(' and ') ~ ' and coalesce(' ~ conditions | join(', ') ~ ') limit 0') }}
{% endmacro %}


{# Tries the expressions in batches first, since each query may be a job of its own. #}
{% macro unbound_problems(table, uses) %}
    {% set batches, suspects, problems = uses | batch(16) | list, [], [] %}
    {% for batch, error in zip(batches, bucketwise.batch_errors(table, batches)) if error %}
        {% do suspects.extend(batch) %}
    {% endfor %}
    {% for use, error in zip(suspects, bucketwise.batch_errors(table, suspects | batch(1))) if error %}
        {% do problems.append({'file': use.file, 'subject': use.subject, 'message':
            '`' ~ use.key ~ ': ' ~ use.expression ~ '` does not work on ' ~ table.name ~ ': '
            ~ error.split() | join(' ') ~ ' Write a column of that table, or SQL over one of its rows.'}) %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}


{% macro batch_errors(table, batches) %}
    {% set queries = [] %}
    {% for batch in batches %}
        {% do queries.append(bucketwise.probe(table, batch | map(attribute='expression'))) %}
    {% endfor %}
    {{ return(bucketwise.binding_errors(queries)) }}
{% endmacro %}
