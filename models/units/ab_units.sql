{% set cells = ref('ab_cells').render() %}
{% if execute %}
{%- set run = bucketwise.current_run() %}
{%- set moment = 'coalesce(assignment_rows.assigned_at, cells.starts_at)' %}
with assignment_rows as (
    {{ bucketwise.assignment_rows(run) | indent(4) }}
),

experiments as (
    {{ bucketwise.experiment_rows(run, ['experiment', 'starts_at', 'enrol_until']) | indent(4) }}
),

first_rows as (
    select
        cells.computation_id,
        assignment_rows.unit_id,
        min({{ moment }}) as assigned_at,
        {{ bucketwise.earliest('cells.cell', moment) }} as cell,
        min(cells.arm) as lowest_arm,
        max(cells.arm) as highest_arm
    from assignment_rows
    inner join {{ cells }} as cells
        using (unit, experiment_key, variant{% for dimension in bucketwise.assignment_dimensions(run) %}, {{ dimension.column }}{% endfor %})
    where {{ moment }} >= cells.enrol_from and {{ moment }} < cells.counted_until
    group by cells.computation_id, assignment_rows.unit_id
)

select
    computation_id,
    unit_id,
    cell,
    mod({{ bucketwise.hash32("'bucketwise:' || experiment || ':' || cast(unit_id as " ~ bucketwise.type_of('text') ~ ')') }}, 200) as bucket,
    greatest(assigned_at, starts_at) as entered_at,
    lowest_arm = highest_arm and lowest_arm >= 0 as is_counted,
    lowest_arm <> highest_arm as has_many_variants,
    lowest_arm < 0 as has_unknown_variant
from first_rows
inner join experiments using (computation_id)
where
    assigned_at < enrol_until
    {%- for experiment in run.experiments if experiment.assign and experiment.assign.overrides %}
    and not (computation_id = {{ experiment.computation_id }} and cast(unit_id as {{ bucketwise.type_of('text') }}) in (
        {%- for override in experiment.assign.overrides %}{{ bucketwise.text(override.unit_id) }}{{ ', ' if not loop.last }}{% endfor -%}
    ))
    {%- endfor %}
{% endif %}
