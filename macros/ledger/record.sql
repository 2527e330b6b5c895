{# ab_ledger_days is the ledger's record: a row for each source and day. A run stores a whole new
   `snapshot` of it in one statement, after the rows that it read. Rows of the ledger have the number
   of that snapshot as their `reading`, so those of a run that was killed can be told apart.

   early_rows    those of the day's rows that are in the UTC day on which it begins
   holds         which fields were copied; see `ledger_plan`. Empty if the day's rows are to go
   is_expired    the table has lost rows that the ledger keeps
   reason        why this snapshot's run read the day: new, changed, needed or follows; else null #}
{% macro record_columns() %}
    {{ return({
        'snapshot': 'integer', 'source': 'integer', 'table_id': 'integer', 'day': 'integer',
        'row_count': 'integer', 'early_rows': 'integer', 'first_at': 'integer', 'last_at': 'integer',
        'fingerprint': 'integer', 'holds': 'text', 'is_expired': 'boolean', 'reason': 'text',
    }) }}
{% endmacro %}


{# A select of the latest snapshot. #}
{% macro recorded_days() %}
    {% set record = bucketwise.existing(bucketwise.own_relation('ab_ledger_days')) %}
    {{ return('select * from {0} where snapshot = (select max(snapshot) from {0})'.format(record)
        if record else bucketwise.literal_rows(bucketwise.record_columns(), [])) }}
{% endmacro %}


{% macro last_snapshot() %}
    {% set rows = run_query('select max(snapshot) as snapshot from (' ~ bucketwise.recorded_days() ~ ') as recorded').rows %}
    {{ return(rows[0][0] | int) }}
{% endmacro %}


{# The runs of consecutive days that meet a condition: [{source, reason, first_day, last_day, row_count}]. #}
{% macro day_spans(days, condition) %}
    {% set sql %}
        select source, reason, min(day) as first_day, max(day) as last_day, sum(row_count) as row_count
        from (
            select *, day - row_number() over (partition by source, reason order by day) as span
            from ({{ days }}) as days
            where {{ condition }}
        ) as numbered
        group by source, reason, span
        order by source, first_day
    {% endset %}
    {% set spans = [] %}
    {% for source, reason, first_day, last_day, row_count in run_query(sql).rows %}
        {% do spans.append({'source': source | int, 'reason': reason,
            'first_day': first_day | int, 'last_day': last_day | int, 'row_count': row_count | int}) %}
    {% endfor %}
    {{ return(spans) }}
{% endmacro %}


{% macro span_ranges(spans) %}
    {{ return(zip(spans | map(attribute='first_day'), spans | map(attribute='last_day')) | map('list') | list) }}
{% endmacro %}


{# SQL for whether a row's source and day are in one of these spans. #}
{% macro in_spans(spans) %}
    {% set sources, conditions = {}, [] %}
    {% for span in spans %}
        {% do sources.setdefault((span.first_day, span.last_day), []).append(span.source) %}
    {% endfor %}
    {% for (first_day, last_day), ids in sources.items() %}
        {% do conditions.append('(day between {} and {} and source in ({}))'.format(first_day, last_day, ids | join(', '))) %}
    {% endfor %}
    {{ return('(' ~ (conditions | join(' or ') or 'false') ~ ')') }}
{% endmacro %}
