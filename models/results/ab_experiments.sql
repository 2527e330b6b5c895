with published as (
    {{ bucketwise.published() }}
),

summaries as (
    select *
    from {{ bucketwise.public_ref('ab_stored_statistics') }}
    where kind = 'experiment'
)

select
    planned.experiment,
    planned.description,
    planned.owner,
    planned.owner_email,
    planned.url,
    planned.file,
    planned.unit,
    planned.experiment_key,
    planned.metric_sets,
    planned.variants,
    planned.start_date,
    planned.end_date,
    planned.starts_at,
    planned.ends_at,
    planned.stopped_at,
    planned.alpha,
    if(published.is_frozen, 'frozen', planned.status) as status,
    {{ bucketwise.date_of_day('published.last_day') }} as as_of_date,
    published.computed_at,
    summaries.units,
    if(
        summaries.status = 'ok' and (published.is_stale or coalesce(published.kept_because, published.blocked_by) is not null), 'warn', summaries.status
    ) as health,
    summaries.decision,
    summaries.variant as variant_to_ship,
    coalesce(summaries.message, case
        when planned.blocked_by is not null
            then 'There are no results, because of a mistake in ' || planned.blocked_by || '.'
        when planned.is_employees_only then 'It is shown to employees only, so it is not analysed.'
        else 'There are no results yet. They begin after the first complete day.'
    end) as reason
from {{ bucketwise.public_ref('ab_plan') }} as planned
left join published
    on planned.experiment = published.experiment
left join summaries
    on published.computation_id = summaries.computation_id
