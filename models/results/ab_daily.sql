with published as (
    {{ bucketwise.published() }}
)

select
    published.experiment,
    case when sides.is_control then results.control else results.variant end as variant,
    results.metric,
    results.dimension,
    results.dimension_value,
    {{ bucketwise.date_of_day('results.day') }} as date,
    case when sides.is_control then results.control_day_mean else results.day_mean end as mean,
    case when sides.is_control then results.control_day_rows else results.day_rows end as row_count,
    case when sides.is_control then results.control_units else results.units end as units,
    case when sides.is_control then results.control_new_units else results.new_units end as new_units
from published
inner join {{ bucketwise.public_ref('ab_stored_statistics') }} as results
    on published.computation_id = results.computation_id
inner join {{ bucketwise.public_ref('ab_layout') }} as layout
    on results.computation_id = layout.computation_id and results.metric = layout.metric
cross join {{ bucketwise.sides() }} as sides
where results.kind = 'result' and layout.is_plain and (results.arm = 1 or not sides.is_control)
