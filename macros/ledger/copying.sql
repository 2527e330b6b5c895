{# The columns of ab_ledger that this run fills, with their types. Each table uses those that its
   fields need, so `integer_0` means something else for each. #}
{% macro ledger_columns(ledger) %}
    {% set columns = dict.fromkeys(['source', 'reading', 'day', 'happened_at'], 'integer') %}
    {% for entry in ledger %}
        {% for field in entry.fields.values() %}
            {% do columns.update({field.column: 'integer' if field.kind == 'flag' else field.kind}) %}
        {% endfor %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# A query for each table that has days to read, giving rows of ab_ledger. #}
{% macro ledger_queries(plan, table_days) %}
    {% set reading = bucketwise.last_snapshot() + 1 %}
    {% set spans = bucketwise.day_spans('select * from ' ~ table_days,
        "reason is not null and holds <> '' and snapshot = " ~ reading) %}
    {% set queries = [] %}
    {% for entry in plan.ledger %}
        {% set is_fact = entry.table.kind == 'fact' %}
        {% set own = spans | selectattr('source', 'in', [entry.id] if is_fact else entry['keys']) | list %}
        {% set copy = bucketwise._copy_facts if is_fact else bucketwise._copy_assignments %}
        {% do queries.append(copy(plan, entry, own, reading)) if own %}
    {% endfor %}
    {{ return(queries) }}
{% endmacro %}


{# A row that no observation has is left out, unless it counts toward the size of a slice. #}
{% macro _copy_facts(plan, entry, spans, reading) %}
    {% set table, values, flags = entry.table, {}, {} %}
    {% for field in entry.fields.values() | rejectattr('kind', 'eq', 'flag') %}
        {% do values.update({field.column: field.sql}) %}
    {% endfor %}
    {% for field in entry.fields.values() | selectattr('kind', 'eq', 'flag') %}
        {% do flags.setdefault(field.column, []).append(
            'case when {} then cast({} as {}) else 0 end'.format(field.condition, field.bit, bucketwise.type_of('integer'))) %}
    {% endfor %}
    {% for column, terms in flags.items() %}
        {% do values.update({column: terms | join('\n        + ')}) %}
    {% endfor %}
    {% do values.update(source=entry.id, reading=reading, happened_at=bucketwise.table_moment(plan, table, late=true),
        day='coalesce(' ~ bucketwise.table_day(plan, table) ~ ', 0)') %}
    {% set is_sliced = table.name in plan.slicings | sum('facts', []) %}
    {% set select %}
select {{ bucketwise._column_list(plan, values) }}
from {{ table.relation }}
where
    {{ bucketwise.table_filter(table, bucketwise.span_ranges(spans), entry.needs | map(attribute='last_day') | max) }}
    and ({{ 'true' if is_sliced else entry.fields.values() | selectattr('kind', 'eq', 'flag') | join(' or ', 'condition') }})
    {% endset %}
    {{ return({'stages': [], 'select': select}) }}
{% endmacro %}


{# Units are logged again and again. Only the first row of each with one variant and dimensions is kept. #}
{% macro _copy_assignments(plan, entry, spans, reading) %}
    {% set stages, sources, values, matches = [], [], {}, [] %}
    {% for source, own in spans | groupby('source') %}
        {% set key = entry['keys'][source] %}
        {% do sources.append([source, key.key, own[0].first_day,
            [key.enrol_from, bucketwise.midnight(own[0].first_day)] | max, bucketwise.midnight(own[-1].last_day + 1)]) %}
    {% endfor %}
    {% for field in entry.fields.values() %}
        {% do values.update({field.column: 'firsts.' ~ field.sql}) %}
        {% do matches.append('kept.' ~ field.column ~ ' = firsts.' ~ field.sql) %}
    {% endfor %}
    {% set identity = entry.fields.values() | join(', ', attribute='sql') %}
    {% set rows = bucketwise.own_assignment_rows(plan, entry.table, bucketwise.span_ranges(spans),
        entry.needs | map(attribute='last_day') | max) %}
    {% call bucketwise.stage(stages, 'firsts') %}
        select sources.source, sources.from_day, {{ identity }}, min(assigned_at) as assigned_at
        from ({{ rows }}) as assignments
        inner join ({{ bucketwise.literal_rows({'source': 'integer', 'experiment_key': 'text',
            'from_day': 'integer', 'read_from': 'integer', 'read_until': 'integer'}, sources) }}) as sources using (experiment_key)
        where assigned_at is null or (assigned_at >= read_from and assigned_at < read_until)
        group by sources.source, sources.from_day, {{ identity }}
    {% endcall %}

    {% do values.update(source='firsts.source', reading=reading, happened_at='assigned_at',
        day='coalesce(' ~ bucketwise.day_sql(plan, 'assigned_at') ~ ', 0)') %}
    {% set select %}
select {{ bucketwise._column_list(plan, values) }}
from firsts
where not exists (
    select 1 from {{ this }} as kept
    where
        kept.source in ({{ sources | map('first') | join(', ') }}) and kept.source = firsts.source
        and kept.day < {{ sources | map(attribute=2) | max }} and kept.day < firsts.from_day
        and {{ matches | join(' and ') }}
)
    {% endset %}
    {{ return({'stages': stages, 'select': select}) }}
{% endmacro %}


{% macro _column_list(plan, values) -%}
    {%- for name, kind in bucketwise.ledger_columns(plan.ledger).items() %}
        cast({{ values.get(name, 'null') }} as {{ bucketwise.type_of(kind) }}) as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
