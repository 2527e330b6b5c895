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
        {% set table_error, error = bucketwise.binding_errors([bucketwise.probe(table, ['1']), query]) %}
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
            {% for use in uses if use.accepts and found[use.expression] not in use.accepts %}
                {% do problems.append({'file': use.file, 'subject': use.subject, 'message':
                    '`' ~ use.key ~ ': ' ~ use.expression ~ '` ' ~ use.mend}) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {{ return({'problems': problems, 'kinds': kinds}) }}
{% endmacro %}


{# The expressions stand in `where` too, since aggregates and window functions are refused there. #}
{% macro probe(table, expressions) %}
    {% set columns, conditions = [], [] %}
    {% for expression in expressions %}
        {% set sql = bucketwise.column(expression) %}
        {% do columns.append(sql ~ ' as ab_probe_' ~ loop.index) %}
        {% do conditions.append(sql ~ ' is null') %}
    {% endfor %}
    {{ return('select ' ~ columns | join(', ') ~ ' from ' ~ table.relation
        ~ ' where false and coalesce(' ~ conditions | join(', ') ~ ') limit 0') }}
{% endmacro %}


{% macro unbound_problems(table, uses) %}
    {% set queries, problems = [], [] %}
    {% for use in uses %}
        {% do queries.append(bucketwise.probe(table, [use.expression])) %}
    {% endfor %}
    {% for use, error in zip(uses, bucketwise.binding_errors(queries)) if error %}
        {% do problems.append({'file': use.file, 'subject': use.subject, 'message':
            '`' ~ use.key ~ ': ' ~ use.expression ~ '` does not work on ' ~ table.name ~ ': '
            ~ error.split() | join(' ') ~ ' Write a column of that table, or SQL over one of its rows.'}) %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}
