with entries as (
    {{ bucketwise.visible_ticks() }}
),

latest as (
    {{ bucketwise.latest_ticks('entries') }}
)

select
    entries.experiment,
    entries.variant,
    entries.metric,
    entries.dimension,
    entries.dimension_value,
    {{ bucketwise.timestamp_of_moment('entries.starts_at') }} as window_start,
    entries.mean,
    entries.row_count
from entries
inner join latest on entries.experiment = latest.experiment
where entries.entry = 'window' and (entries.tick = latest.tick or entries.starts_at < latest.starts_at)
