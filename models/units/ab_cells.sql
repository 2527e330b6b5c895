-- depends_on: {{ ref('ab_coverage') }}
{% if execute %}
{%- set run = bucketwise.current_run() %}
{%- set dimensions = bucketwise.assignment_dimensions(run) | map(attribute='column') | list %}
with assignment_rows as (
    {{ bucketwise.assignment_rows(run) | indent(4) }}
),

experiments as (
    {{ bucketwise.experiment_rows(run, ['unit', 'experiment_key', 'starts_at', 'enrol_from', 'counted_until']) | indent(4) }}
),

arms as (
    {{ bucketwise.arm_rows(run) }}
),

combinations as (
    select
        unit, experiment_key, variant,
        {%- for dimension in dimensions %} {{ dimension }},{% endfor %}
        min(assigned_at) as first_at,
        max(assigned_at) as last_at,
        count(*) > count(assigned_at) as is_in_roster
    from assignment_rows
    where experiment_key in (select experiment_key from experiments)
    group by unit, experiment_key, variant{% for dimension in dimensions %}, {{ dimension }}{% endfor %}
)

select
    row_number() over (order by computation_id, variant{% for dimension in dimensions %}, {{ dimension }}{% endfor %}) as cell,
    coalesce(arms.arm, -1) as arm,
    computation_id, unit, experiment_key, variant,
    {%- for dimension in dimensions %} {{ dimension }},{% endfor %}
    starts_at, enrol_from, counted_until
from combinations
inner join experiments using (unit, experiment_key)
left join arms using (computation_id, variant)
where
    (is_in_roster or (first_at < counted_until and last_at >= enrol_from))
    and computation_id in (
        select computation_id from {{ bucketwise.own_relation('ab_plan') }}
        where action = 'compute'
    )
{% endif %}
