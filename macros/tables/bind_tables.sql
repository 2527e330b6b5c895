{# Has the warehouse bind every expression of these tables, reading no data. Returns {tables, problems}.

   Each table that can be read comes back with `kinds`, the kind of type of each sound expression, and `guarded`, the
   expressions that will be null on a row where they fail. `columns` has the kind of each of its own. A problem has the `part` of the definitions that it spoils.
   With `may_be_unbuilt`, a table that does not exist yet is no problem, and is taken to have the usual types. #}
{% macro bind_tables(tables, may_be_unbuilt=false) %}
    {% set bound, problems = [], [] %}
    {% for table in tables %}
        {% set uses = bucketwise.table_expressions(table) %}
        {% set error = bucketwise._batch_errors(table, [uses])[0] %}
        {% set table_error = error and bucketwise._batch_errors(table, [[{'expression': '1'}]])[0] %}
        {% if table_error and may_be_unbuilt %}
            {% set kinds = dict(zip(uses | map(attribute='expression'), uses | map(attribute='accepts.0', default='text'))) %}
            {% do bound.append(dict(table, kinds=kinds, guarded=[], columns={}, numeric=[], midnights=none)) %}
        {% elif table_error %}
            {% do problems.append({'file': 'dbt_project.yml', 'subject': "table '" ~ table.name ~ "'", 'part': (table.kind, table.name), 'message':
                'it cannot be read: ' ~ table_error.split() | join(' ') ~ ' Build or load it first, or correct its name.'}) %}
        {% else %}
            {% set unbound = bucketwise._unbound_problems(table, uses) if error else [] %}
            {% set broken = unbound | map(attribute='expression') | list %}
            {% set uses = uses | rejectattr('expression', 'in', broken) | list %}
            {% set kinds = bucketwise._expression_kinds(table, uses) %}
            {% do problems.extend(unbound + bucketwise._type_problems(uses, kinds)) %}
            {% set described = dict(table, **bucketwise._described_columns(table)) %}
            {% do bound.append(dict(described, kinds=kinds, guarded=bucketwise._guardable(described, kinds), midnights=none,
                dimensions=dict(table.dimensions.items() | selectattr(1, 'in', kinds)),
                units=dict(table.get('units', {}).items() | selectattr(1, 'in', kinds)))) %}
        {% endif %}
    {% endfor %}
    {{ return({'tables': bound, 'problems': problems}) }}
{% endmacro %}


{# Decimals are not among the `numeric`, since comparing two of different scales can overflow. #}
{% macro _described_columns(table) %}
    {% set columns = bucketwise.table_columns(table) %}
    {% set numeric = columns.items() | selectattr(1, 'in', ['integer', 'float', 'short_float']) | map('first') %}
    {{ return({'columns': columns, 'numeric': modules.re.findall('(?m)^\\w+$', numeric | join('\n'))}) }}
{% endmacro %}


{% macro _expression_kinds(table, uses) %}
    {% set expressions = uses | map(attribute='expression') | unique(case_sensitive=true) | list %}
    {{ return(dict(zip(expressions, bucketwise.column_kinds(bucketwise._probe(table, expressions)))) if uses else {}) }}
{% endmacro %}


{% macro _type_problems(uses, kinds) %}
    {% set problems = [] %}
    {% for use in uses if kinds[use.expression] == 'nested' or (use.accepts and kinds[use.expression] not in use.accepts) %}
        {% do problems.append(bucketwise.expression_problem(use, use.get('advice', 'holds several values. Name one of them, as in COLUMN.FIELD.'))) %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}


{% macro expression_problem(use, complaint) %}
    {{ return(dict(use, message='`' ~ use.key ~ ': ' ~ use.expression ~ '` ' ~ complaint.split() | join(' '))) }}
{% endmacro %}


{# The expressions that could fail on a row, and that the warehouse can make null there. It cannot for a subquery. #}
{% macro _guardable(table, expressions) %}
    {% set candidates, queries = [], [] %}
    {% for expression in expressions if bucketwise.may_fail(expression, table.numeric) and bucketwise.null_on_error('1') %}
        {% do candidates.append(expression) %}
        {% do queries.append('select ' ~ bucketwise.null_on_error(bucketwise.column(expression)) ~ ' from ' ~ table.relation) %}
    {% endfor %}
    {{ return(zip(candidates, bucketwise.binding_errors(table, queries)) | rejectattr(1) | map('first') | list if queries else []) }}
{% endmacro %}


{# The expressions stand in `where` too, since aggregates and window functions are refused there.
   Times get a condition of their own, for tables that require a partition filter. #}
{% macro _probe(table, expressions) %}
    {% set columns, conditions, filters = [], [], ['false'] %}
    {% for expression in expressions | unique(case_sensitive=true) %}
        {% set sql = bucketwise.column(expression) %}
        {% do columns.append(sql ~ ' as ab_probe_' ~ loop.index) %}
        {% do conditions.append(sql ~ ' is null') %}
        {% do filters.append(sql ~ ' is null') if expression in (table.timestamp, table.partition_date) %}
    {% endfor %}
    {{ return('select ' ~ columns | join(', ') ~ ' from ' ~ table.relation
        ~ ' where ' ~ filters | join(' and ') ~ ' and coalesce(' ~ conditions | join(', ') ~ ') limit 0') }}
{% endmacro %}


{# Tries the expressions in batches first, since each query may be a job of its own. #}
{% macro _unbound_problems(table, uses) %}
    {% set batches, suspects, problems = uses | batch(16) | list, [], [] %}
    {% for batch, error in zip(batches, bucketwise._batch_errors(table, batches)) if error %}
        {% do suspects.extend(batch) %}
    {% endfor %}
    {% for use, error in zip(suspects, bucketwise._batch_errors(table, suspects | batch(1))) if error %}
        {% set needs_many_rows = modules.re.search('(?i)aggregate|window function|analytic function', error) %}
        {% do problems.append(bucketwise.expression_problem(use, 'does not work on ' ~ table.name ~ ': ' ~ (
            'it needs many rows, but a `' ~ use.key ~ '` is over one row. Write what each row gives, and a metric will add the rows up.'
            if needs_many_rows else error ~ ' Write a column of that table, or SQL over one of its rows.'))) %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}


{% macro _batch_errors(table, batches) %}
    {% set queries = [] %}
    {% for batch in batches %}
        {% do queries.append(bucketwise._probe(table, batch | map(attribute='expression'))) %}
    {% endfor %}
    {{ return(bucketwise.binding_errors(table, queries)) }}
{% endmacro %}
