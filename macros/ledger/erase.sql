{# Deletes one unit's rows from all that the package keeps:

   dbt run-operation bucketwise.erase --args '{unit: user, id: 42}'

   The next run computes live experiments without it. #}
{% macro erase(unit, id) %}
    {% set places = bucketwise.registered('units') | list %}
    {% set ledger, record = bucketwise.own_relation('ab_ledger'), bucketwise.own_relation('ab_ledger_days') %}
    {% set wanted, units, conditions = bucketwise.text(bucketwise.tidy_id(id | string)), [], [] %}
    {% set text = bucketwise.type_of('text') %}
    {% set columns = (bucketwise.columns_of('select * from ' ~ ledger) if places else []) | map(attribute='name') | list %}
    {% for place in places %}
        {% set name, table_id, column = fromjson(place) %}
        {% do units.append(name) %}
        {% do conditions.append('(source in (select source from {} where table_id = {}) and cast({} as {}) = {})'.format(
            record, table_id, column, text, wanted)) if name | lower == unit | string | lower and column in columns %}
    {% endfor %}
    {% if not conditions %}
        {% do exceptions.raise_compiler_error("bucketwise: no ids of the unit '{}' are stored in this target. {}".format(
            unit, 'Name one of: ' ~ units | unique | join(', ') ~ '.' if units else 'Check --target.')) %}
    {% endif %}

    {% set is_its = conditions | join(' or ') %}
    {% set rows = 'select source, cast(null as {}) as reason, day, count(*) as row_count from {} where {} group by source, day'
        .format(text, ledger, is_its) %}
    {% set spans = bucketwise.day_spans(rows, 'true') %}
    {# A changed fingerprint has the next run compute these days again, even if they have expired. #}
    {% for sql in [
        'update ' ~ record ~ ' set fingerprint = fingerprint + 1 where ' ~ bucketwise.in_spans(spans),
        'delete from ' ~ ledger ~ ' where reading > ' ~ bucketwise.last_snapshot() ~ ' or ' ~ is_its,
        'delete from ' ~ bucketwise.own_relation('ab_units') ~ ' where cast(unit_id as ' ~ text ~ ') = ' ~ wanted,
        'delete from ' ~ bucketwise.own_relation('ab_fingerprints') ~ " where subject = 'left out' and fingerprint = " ~ bucketwise.hash60(wanted),
    ] %}
        {% call statement('erase') %}{{ sql }}{% endcall %}
    {% endfor %}
    {% do adapter.commit() %}
    {% do log('bucketwise: erased {} stored rows of the {} {}.'.format(spans | sum('row_count'), unit, id), info=true) %}
{% endmacro %}
