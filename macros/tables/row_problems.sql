{# Finds the rows that would fail a query or be misread, before any experiment depends on that query.

   `uses` are the expressions to try, from `table_expressions`. A problem has `places` if it is known where its rows
   are: [(day, experiment key)], either of which is none if it can be any. #}
{% macro row_problems(plan, table, uses, ranges) %}
    {% set timing = uses | selectattr('key', 'in', ['timestamp', 'partition_date']) | list %}
    {% set others = uses | reject('in', timing) | list %}
    {% set errors = bucketwise._unguarded_problems(table, uses, ranges) %}
    {{ return(errors
        or bucketwise._faulty_rows(plan, dict(table, timestamp=none), timing, ranges)
        or bucketwise._faulty_rows(plan, table, others, ranges)) }}
{% endmacro %}


{# Runs what could fail and has no guard. In a view that is any column, since the view may compute it. #}
{% macro _unguarded_problems(table, uses, ranges) %}
    {% set node = graph.nodes.get(table.node_id) or graph.sources[table.node_id] %}
    {% set relation = adapter.get_relation(node.database, node.schema, node.alias or node.identifier) %}
    {% set suspects, counts, problems = [], [], [] %}
    {% for use in uses if relation.is_view or (bucketwise.may_fail(use.expression, table.numeric) and use.expression not in table.guarded) %}
        {% do suspects.append(use) %}
        {% do counts.append('count(' ~ bucketwise.only_where(
            table, use.only_where, bucketwise.column(bucketwise.guarded(table, use.expression))) ~ ')') %}
    {% endfor %}
    {% set rows = ' from ' ~ table.relation ~ ' where ' ~ bucketwise.table_filter(table, ranges) %}
    {% set purpose = "trying the rows of '" ~ table.name ~ "' for "
        ~ suspects | map(attribute='subject') | unique(case_sensitive=true) | join(', ') | truncate(1000) ~ '.' %}
    {% if not suspects or not bucketwise.running_errors(table, ['select ' ~ counts | unique(true) | join(', ') ~ rows], purpose)[0] %}
        {{ return([]) }}
    {% endif %}

    {% set queries = [] %}
    {% for count in counts %}
        {% do queries.append('select ' ~ count ~ rows) %}
    {% endfor %}
    {% for use, error in zip(suspects, bucketwise.running_errors(table, queries, purpose)) if error %}
        {% do problems.append(bucketwise.expression_problem(use, 'fails on a row of ' ~ table.name ~ ': ' ~ error
            ~ ' Correct the row, or leave it out with `where`.')) %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}


{# What can be wrong with an expression on a row: [{use, condition, complaint, example}], the second and last as SQL. #}
{% macro _row_faults(table, uses) %}
    {% set faults = [] %}
    {% for use in uses %}
        {% set sql, kind = bucketwise.column(bucketwise.guarded(table, use.expression)), table.kinds[use.expression] %}
        {% if use.expression in table.guarded %}
            {% do faults.append({'use': use, 'example': 'null',
                'condition': bucketwise.null_on_error(bucketwise.column(use.expression) ~ ' is null') ~ ' is null',
                'complaint': 'fails on {rows}. Correct the data, leave it out with `where`, or use SQL that cannot fail, such as try_cast.'}) %}
        {% endif %}
        {% if use.key == 'timestamp' and kind == 'text' %}
            {% do faults.append({'use': use, 'example': sql,
                'condition': 'trim(' ~ sql ~ ") <> '' and " ~ bucketwise.moment_of_text(sql) ~ ' is null',
                'complaint': "is text that is not a time like 2026-03-02 14:30:00 on {rows}, such as '{example}'. Correct the data, "
                    ~ 'leave it out with `where`, or convert it to a timestamp, or to a date if it has no time of day.'}) %}
        {% elif use.key in ('unit_id', 'units', 'groupby') and kind in ('float', 'short_float') %}
            {% do faults.append({'use': use, 'example': 'null',
                'condition': 'abs(' ~ sql ~ ') >= ' ~ 2 ** (53 if kind == 'float' else 24) ~ ' and not ' ~ bucketwise.is_nan(sql),
                'complaint': 'is a float, and on {rows} it is too large for one, so the id has lost its last digits. Load it as an integer or as text.'}) %}
        {% endif %}
    {% endfor %}
    {{ return(faults) }}
{% endmacro %}


{# One scan for all of them. A row that `where` leaves out can only be at fault in `where` itself. #}
{% macro _faulty_rows(plan, table, uses, ranges) %}
    {% set faults, problems = bucketwise._row_faults(table, uses), [] %}
    {% set sql %}
        select
            {{ bucketwise.table_day(plan, table) }} as ab_day,
            {{ bucketwise.read_as('label', table, table.experiment) if table.experiment else "''" }} as ab_key
            {%- for fault in faults %}
                {%- set conditions = [fault.condition] %}
                {%- for filter in [table.where, fault.use.only_where] if filter and filter != fault.use.expression %}
                    {%- do conditions.append(bucketwise.read_as('condition', table, filter)) %}
                {%- endfor %},
            count(case when {{ conditions | join(' and ') }} then 1 end) as count_{{ loop.index }},
            min(case when {{ conditions | join(' and ') if fault.example != 'null' else 'false' }} then {{ fault.example }} end) as example_{{ loop.index }}
            {%- endfor %}
        from {{ table.relation }}
        where {{ bucketwise.table_filter(dict(table, where=none), ranges) }}
        group by 1, 2
        order by 1, 2
    {% endset %}
    {% set groups = run_query(sql).rows if faults else [] %}
    {% for fault in faults %}
        {% set found = groups | selectattr('count_' ~ loop.index) | list %}
        {% set count = found | sum('count_' ~ loop.index) | int %}
        {% set places = [] %}
        {% for group in found %}
            {% do places.append((group.ab_day and group.ab_day | int, group.ab_key or none)) %}
        {% endfor %}
        {% if found %}
            {% set rows = '{:,} row{} of {}'.format(count, 's' * (count > 1), table.name)
                ~ (' from ' ~ bucketwise.iso_date(places[0][0]) if places[0][0] else '') %}
            {% set complaint = fault.complaint.format(rows=rows, example=found[0]['example_' ~ loop.index] | string | truncate(40)) %}
            {% do problems.append(dict(bucketwise.expression_problem(fault.use, complaint), places=places)) %}
        {% endif %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}
