-- depends_on: {{ bucketwise.own_ref('ab_ledger_days') }}
{% set ledger = bucketwise.public_ref('ab_ledger') %}
{% if execute %}
{%- set run = bucketwise.current_run() %}
{%- set integer = bucketwise.type_of('integer') %}
with recorded as (
    select
        *,
        {{ bucketwise.quotient(bucketwise.midnight_sql(run, 'day'), bucketwise.day_length()) }} as utc_day
    from ({{ bucketwise.recorded_days() }}) as days
    where row_count > 0
),

parts as (
    select source, day, last_at, false as in_utc, nullif(day, 0) as counted_on, row_count, fingerprint from recorded
    union all
    select source, day, last_at, true as in_utc, utc_day as counted_on, early_rows as row_count, 0 as fingerprint from recorded
    union all
    select source, day, last_at, true as in_utc, utc_day + 1 as counted_on, row_count - early_rows as row_count, 0 as fingerprint
    from recorded
),

covered as (
    {{ bucketwise.coverage_rows(run) }}
),

counted as (
    select
        covered.computation_id,
        covered.kind,
        covered.subject,
        covered.origin,
        covered.has_times,
        parts.counted_on as day,
        sum(parts.row_count) as row_count,
        max(parts.last_at) as last_at,
        max(case when covered.kind <> 'assignment' then parts.fingerprint end) as fingerprint
    from covered
    inner join parts on covered.source = parts.source and covered.in_utc = parts.in_utc
    where parts.row_count > 0 and (parts.day = 0 or parts.day between covered.first_day and covered.last_day)
    group by 1, 2, 3, 4, 5, 6
)

select
    computation_id,
    kind,
    subject,
    origin,
    cast(day as {{ integer }}) as day,
    cast(row_count as {{ integer }}) as row_count,
    case
        when has_times then {{ bucketwise.quotient(bucketwise.midnight_sql(run, 'day + 1') ~ ' - last_at', 1000000) }}
        else 0
    end as silent_seconds,
    fingerprint
from counted
union all
select computation_id, 'lacking' as kind, subject, '' as origin, day, 0 as row_count, 0 as silent_seconds, 0 as fingerprint
from ({{ bucketwise.lacking_rows(run) }}) as lacking
union all
select computation_id, kind, subject, '' as origin, day, cast(row_count as {{ integer }}) as row_count, 0 as silent_seconds, 0 as fingerprint
from ({{ bucketwise.observed_rows(run, ledger) }}) as observed
{% endif %}
