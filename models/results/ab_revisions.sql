select
    stored.experiment,
    stored.revision,
    stored.computed_at,
    {{ bucketwise.date_of_day('stored.last_day') }} as as_of_date,
    stored.decision,
    stored.reason,
    stored.is_frozen as is_final,
    stored.change
from {{ bucketwise.public_ref('ab_stored_experiments') }} as stored
inner join {{ bucketwise.public_ref('ab_plan') }} as scheduled on stored.experiment = scheduled.experiment
where stored.change is not null
