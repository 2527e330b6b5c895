with published as (
    {{ bucketwise.published() }}
),

checks as (
    select
        published.experiment,
        health.check_name,
        health.subject,
        health.day,
        published.last_day,
        health.status,
        health.value,
        health.p_value,
        health.message || case
            when published.is_frozen and (health.status = 'fail' or health.check_name = 'data_gap')
                then ' {{ bucketwise.frozen_advice() }}'
            else ''
        end as detail
    from published
    inner join {{ bucketwise.public_ref('ab_stored_health') }} as health
        on published.computation_id = health.computation_id

    -- The rest are about the stored results themselves, so they cannot be stored with them.
    union all

    select
        experiment,
        'stale_definition' as check_name,
        'all' as subject,
        last_day as day,
        last_day,
        case when is_stale then 'warn' else 'ok' end as status,
        null as value,
        null as p_value,
        case
            when edit_waits
                then
                    'An edit to this experiment waits for ab_rebuild, because metrics, sets, tables or defaults that it used '
                    || 'may have changed too. To apply both, name the experiment in the var ab_rebuild.'
            when is_stale and named_revision is not null
                then
                    'These are the results of revision ' || cast(named_revision as {{ bucketwise.type_of('text') }})
                    || ', computed under earlier definitions. To see the latest, remove `revision` from the experiment.'
            when is_stale
                then
                    'Metrics, sets, tables or defaults have changed since these results were computed. '
                    || 'To compute them again from the raw data, name the experiment in the var ab_rebuild.'
        end as detail
    from published

    union all

    select
        experiment,
        'data_gap' as check_name,
        'stored results' as subject,
        last_day as day,
        last_day,
        case when is_behind then 'fail' else 'warn' end as status,
        null as value,
        null as p_value,
        kept_because as detail
    from published
    where kept_because is not null

    union all

    select
        experiment,
        'blocked' as check_name,
        'all' as subject,
        last_day as day,
        last_day,
        case when is_behind then 'fail' else 'warn' end as status,
        null as value,
        null as p_value,
        'These results are no longer updated, because of a mistake in ' || blocked_by || '. The failed build says how to correct it.' as detail
    from published
    where blocked_by is not null
)

select
    experiment,
    check_name,
    subject,
    {{ bucketwise.date_of_day('day') }} as as_of_date,
    day = last_day as is_latest,
    status,
    value,
    p_value,
    detail
from checks
