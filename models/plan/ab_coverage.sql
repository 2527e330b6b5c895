-- depends_on: {{ bucketwise.own_ref('ab_observations') }}
{% if execute %}
{%- set run = bucketwise.current_run() %}
with fact_days as (
    select
        fact as source,
        day,
        {{ bucketwise.quotient('happened_at', bucketwise.day_length()) }} as utc_day,
        count(*) as row_count,
        max(happened_at) as last_row_at
    from {{ run.relations.observations }}
    group by 1, 2, 3
),

assignment_rows as (
    {{ bucketwise.assignment_rows(run) | indent(4) }}
),

assignment_days as (
    select
        source,
        experiment_key,
        {{ bucketwise.day_sql(run, 'assigned_at') }} as day,
        {{ bucketwise.quotient('assigned_at', bucketwise.day_length()) }} as utc_day,
        count(*) as row_count,
        max(assigned_at) as last_row_at
    from assignment_rows
    group by 1, 2, 3, 4
),

table_days as (
    select true as is_fact, source, '' as experiment_key, day, utc_day, row_count, last_row_at from fact_days
    union all
    select false as is_fact, source, experiment_key, day, utc_day, row_count, last_row_at from assignment_days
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
        case when covered.in_utc then table_days.utc_day else table_days.day end as day,
        sum(table_days.row_count) as row_count,
        max(table_days.last_row_at) as last_row_at
    from covered
    inner join table_days on (covered.role = 'fact') = table_days.is_fact and covered.source = table_days.source
    where
        (covered.role <> 'key' or covered.experiment_key = table_days.experiment_key)
        and coalesce(table_days.day, covered.first_day) between covered.first_day and covered.last_day
    group by 1, 2, 3, 4, 5, 6
)

select
    computation_id,
    kind,
    subject,
    origin,
    cast(day as {{ bucketwise.type_of('integer') }}) as day,
    cast(row_count as {{ bucketwise.type_of('integer') }}) as row_count,
    case
        when has_times then {{ bucketwise.quotient(bucketwise.midnight_sql(run, 'day + 1') ~ ' - last_row_at', 1000000) }}
        else 0
    end as silent_seconds
from counted
{% endif %}
