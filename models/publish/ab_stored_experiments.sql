-- Adding these rows is the one statement that publishes a run.
select
    planned.experiment,
    planned.computation_id,
    {{ bucketwise.format_version() }} as format_version,
    planned.settings_hash,
    planned.definition_hash,
    planned.last_day,
    planned.has_settled and analysed.is_complete as is_frozen,
    {{ bucketwise.timestamp_of_moment('planned.run_at') }} as computed_at
from {{ bucketwise.own_ref('ab_plan') }} as planned
inner join {{ bucketwise.own_ref('ab_stored_statistics') }} as analysed on planned.computation_id = analysed.computation_id
where analysed.kind = 'experiment' and analysed.computation_id in {{ bucketwise.pending_ids() }}
