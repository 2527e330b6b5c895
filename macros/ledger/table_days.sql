{# The next snapshot of the ledger's record: each day as the tables have it now, unless it has expired,
   with the reason to read it if there is one. #}
{% macro table_days(plan) %}
    {% set stages, sources, needs, scans = [], [], [], [] %}
    {% for entry in plan.ledger %}
        {% set open = bucketwise.open_needs(plan, entry) %}
        {% do needs.extend(open) %}
        {% do scans.append(bucketwise.scanned_days(plan, entry, bucketwise.span_ranges(open))) %}
        {% for source in [entry.id] + entry['keys'] | list %}
            {% do sources.append([source, entry.id, source != entry.id, bucketwise._holds(plan, entry, source)]) %}
        {% endfor %}
    {% endfor %}

    {% call bucketwise.stage(stages, 'recorded') %}{{ bucketwise.recorded_days() }}{% endcall %}
    {% call bucketwise.stage(stages, 'sources') %}
        {{ bucketwise.literal_rows({'source': 'integer', 'table_id': 'integer', 'is_key': 'boolean', 'holds': 'text'}, sources) }}
    {% endcall %}
    {% call bucketwise.stage(stages, 'wanted') %}{{ bucketwise.wanted_days(plan, needs) }}{% endcall %}
    {% do bucketwise._compare_days(plan, stages, scans) %}
    {% do bucketwise.find_expired_days(stages) %}
    {% do bucketwise._decide_readings(stages) %}

    {% set snapshot = bucketwise.last_snapshot() + 1 %}
    {% set select %}
select
    {{ snapshot }} as snapshot, source, table_id, day, row_count, early_rows, first_at, last_at, fingerprint, holds,
    false as is_expired, reason
from decided
where reason is not null
union all
select
    {{ snapshot }}, source, recorded.table_id, day,
    case when is_void then 0 else recorded.row_count end,
    recorded.early_rows, recorded.first_at, recorded.last_at, recorded.fingerprint,
    case when is_void then '' else recorded.holds end,
    coalesce(decided.is_expired, recorded.is_expired),
    case when is_void then 'follows' end
from (
    select recorded.*, coalesce(recorded.day > first_read, false) as is_void
    from recorded
    left join (select distinct source, first_read from decided) as firsts using (source)
) as recorded
left join decided using (source, day)
where decided.reason is null
    {% endset %}
    {{ return({'stages': stages, 'select': select}) }}
{% endmacro %}


{# A key's rows have only the dimensions that it uses. #}
{% macro _holds(plan, entry, source) %}
    {% set marks, key = dict(zip(range(entry.holds | length), entry.holds)), entry['keys'].get(source) %}
    {% for dimension in plan.assignment_dimensions if key and dimension.keys_using
        and bucketwise.text(key.key) not in dimension.keys_using %}
        {% do marks.update({1 + (entry.fields.values() | selectattr('sql', 'eq', dimension.column) | first).place: '0'}) %}
    {% endfor %}
    {{ return(marks.values() | join) }}
{% endmacro %}


{# A select of each source and day that is needed, and whether what is `recorded` of it `lacks` a field. #}
{% macro wanted_days(plan, needs) -%}
    {%- set rows = [] %}
    {%- for need in needs %}
        {%- do rows.append([need.source, need.first_day, need.last_day, need.pattern]) %}
    {%- endfor %}
        select source, day, max(case when recorded.holds like pattern then 0 else 1 end) = 1 as lacks
        from (
            select source, days.n as day, pattern
            from ({{ bucketwise.literal_rows({'source': 'integer', 'first_day': 'integer', 'last_day': 'integer', 'pattern': 'text'}, rows) }}) as needs
            cross join ({{ bucketwise.integers(plan.first_day, plan.last_day) }} union distinct select 0) as days
            where days.n between first_day and last_day
        ) as needed
        left join recorded using (source, day)
        group by source, day
{%- endmacro %}


{# `compared`: each wanted day as it is found now, beside the rows that it `had`. #}
{% macro _compare_days(plan, stages, scans) %}
    {% set integer = bucketwise.type_of('integer') %}
    {% set empty = dict.fromkeys(['source', 'day', 'utc_day', 'row_count', 'first_at', 'last_at', 'fingerprint'], 'integer') %}
    {% call bucketwise.stage(stages, 'found') %}
        select
            source, day,
            cast(sum(row_count) as {{ integer }}) as row_count,
            cast(sum(case
                when utc_day = {{ bucketwise.quotient(bucketwise.midnight_sql(plan, 'day'), bucketwise.day_length()) }} then row_count
                else 0
            end) as {{ integer }}) as early_rows,
            min(first_at) as first_at, max(last_at) as last_at,
            cast(sum(fingerprint) as {{ integer }}) as fingerprint
        from (
            {{ scans | join('\n    union all') or bucketwise.literal_rows(empty, []) }}
        ) as scanned
        group by source, day
    {% endcall %}

    {% call bucketwise.stage(stages, 'compared', is_reused=true) %}
        select
            source, day, sources.table_id, sources.is_key, sources.holds, wanted.lacks,
            coalesce(found.row_count, 0) as row_count, found.early_rows, found.first_at, found.last_at,
            coalesce(found.fingerprint, 0) as fingerprint,
            recorded.row_count as had,
            recorded.holds as held,
            recorded.is_expired as was_expired,
            found.first_at > recorded.first_at as begins_later,
            coalesce(found.row_count, 0) <> recorded.row_count or coalesce(found.fingerprint, 0) <> recorded.fingerprint as differs
        from wanted
        inner join sources using (source)
        left join found using (source, day)
        left join recorded using (source, day)
    {% endcall %}
{% endmacro %}


{# `decided`. Of a key, the ledger has only the rows that no earlier day has the like of. So once
   one of its days is read all later ones follow, and none before an expired one can be.
   A fingerprint also differs once other fields are copied, which is no change in the table. #}
{% macro _decide_readings(stages) %}
    {% call bucketwise.stage(stages, 'reasoned') %}
        select
            compared.*,
            expired.day is not null as is_expired,
            case
                when compared.day = expired.day then null
                when compared.is_key and compared.day < max(expired.day) over (partition by compared.source) then null
                when had is null then 'new'
                when differs and (row_count <> had or holds = held) then 'changed'
                when differs or lacks then 'needed'
            end as own_reason
        from compared
        left join expired on compared.source = expired.source and compared.day = expired.day
    {% endcall %}

    {% set first_read = 'min(case when is_key and own_reason is not null then day end) over (partition by source)' %}
    {% call bucketwise.stage(stages, 'decided', is_reused=true) %}
        select
            *,
            {{ first_read }} as first_read,
            coalesce(own_reason, case when day > {{ first_read }} then 'follows' end) as reason
        from reasoned
    {% endcall %}
{% endmacro %}
