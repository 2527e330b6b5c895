{% do bucketwise.table_relations() %}
{% if execute %}
with planned as (
    {{ bucketwise.plan_rows() }}
)

select
    experiment, computation_id, action, step, run_at, last_day, has_settled, kept_because, blocked_by, midnights,
    settings_hash, definition_hash, settings,
    experiment_key, unit, description, owner, owner_email, url, file, metric_sets, variants, status, is_employees_only, alpha,
    {{ bucketwise.timestamp_of_moment('starts_at') }} as starts_at,
    {{ bucketwise.timestamp_of_moment('ends_at') }} as ends_at,
    {{ bucketwise.timestamp_of_moment('stopped_at') }} as stopped_at,
    {{ bucketwise.date_of_day('start_day') }} as start_date,
    {{ bucketwise.date_of_day('end_day') }} as end_date
from planned
{% endif %}
