with published as (
    {{ bucketwise.published() }}
)

select
    published.experiment,
    if(sides.is_control, results.control, results.variant) as variant,
    results.metric,
    results.dimension,
    results.dimension_value,
    {{ bucketwise.date_of_day('results.day') }} as date,
    if(sides.is_control, results.control_day_mean, results.day_mean) as mean,
    if(sides.is_control, results.control_day_rows, results.day_rows) as row_count,
    if(sides.is_control, results.control_units, results.units) as units,
    if(sides.is_control, results.control_new_units, results.new_units) as new_units
from published
inner join {{ bucketwise.public_ref('ab_stored_statistics') }} as results
    on published.computation_id = results.computation_id
inner join {{ bucketwise.public_ref('ab_layout') }} as layout
    on results.computation_id = layout.computation_id and results.metric = layout.metric
cross join {{ bucketwise.sides() }} as sides
where results.kind = 'result' and layout.is_plain and (results.arm = 1 or not sides.is_control)
