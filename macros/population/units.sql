{# A cell is one combination of variant and dimensions in one experiment. Cells with the same dimensions have
   neighbouring numbers, so rows in order of cell reach few segments at a time. `rows` is a select like `assignment_rows`. #}
{% macro cells(plan, rows) -%}
{%- set dimensions = plan.assignment_dimensions | map(attribute='column') | list %}
with assignment_rows as (
    {{ rows }}
),

experiments as (
    {{ bucketwise.experiment_rows(plan, ['unit', 'experiment_key', 'starts_at', 'enrol_from', 'counted_until']) }}
),

arms as (
    {{ bucketwise.arm_rows(plan) }}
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
    row_number() over (order by {{ (dimensions + ['computation_id', 'variant']) | join(', ') }}) as cell,
    coalesce(arms.arm, -1) as arm,
    computation_id, unit, experiment_key, variant,
    {%- for dimension in dimensions %} {{ dimension }},{% endfor %}
    starts_at, enrol_from, counted_until
from combinations
inner join experiments using (unit, experiment_key)
left join arms using (computation_id, variant)
where is_in_roster or (first_at < counted_until and last_at >= enrol_from)
{%- endmacro %}


{# Each unit of each experiment, with the cell of its first row. `cells` names the table or CTE that holds them. #}
{% macro units(plan, rows, cells) -%}
{%- set moment = 'coalesce(assignment_rows.assigned_at, cells.starts_at)' %}
with assignment_rows as (
    {{ rows }}
),

experiments as (
    {{ bucketwise.experiment_rows(plan, ['experiment', 'starts_at', 'enrol_until']) }}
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
        using (unit, experiment_key, variant{% for dimension in plan.assignment_dimensions %}, {{ dimension.column }}{% endfor %})
    where {{ moment }} >= cells.enrol_from and {{ moment }} < cells.counted_until
    group by cells.computation_id, assignment_rows.unit_id
)

select
    computation_id,
    unit_id,
    cell,
    mod({{ bucketwise.hash32("'bucketwise:' || experiment || ':' || cast(unit_id as " ~ bucketwise.type_of('text') ~ ')') }}, {{ bucketwise.bucket_count() }}) as bucket,
    greatest(assigned_at, starts_at) as entered_at,
    lowest_arm = highest_arm and lowest_arm >= 0 as is_counted,
    lowest_arm <> highest_arm as has_many_variants,
    lowest_arm < 0 as has_unknown_variant
from first_rows
inner join experiments using (computation_id)
where
    assigned_at < enrol_until
    {%- for experiment in plan.experiments if experiment.assign and experiment.assign.overrides %}
    and not (computation_id = {{ experiment.computation_id }} and cast(unit_id as {{ bucketwise.type_of('text') }}) in (
        {%- for override in experiment.assign.overrides %}{{ bucketwise.text(bucketwise.tidy_id(override.unit_id)) }}{{ ', ' if not loop.last }}{% endfor -%}
    ))
    {%- endfor %}
{%- endmacro %}
