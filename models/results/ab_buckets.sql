{%- set width = bucketwise.block_width() %}
{%- set measures = ['units', 'numerator', 'denominator', 'pre_numerator', 'pre_denominator'] %}
{%- set so_far = 'partition by grid.experiment, grid.variant, grid.dimension, grid.dimension_value, grid.bucket, grid.block '
    ~ 'order by grid.day rows between unbounded preceding and current row' -%}

with published as (
    {{ bucketwise.published() }}
),

buckets as (
    {{ bucketwise.integers(0, bucketwise.bucket_count() - 1) }}
),

arms as (
    select distinct
        published.experiment,
        case when sides.is_control then results.control else results.variant end as variant,
        results.dimension,
        results.dimension_value,
        results.day,
        results.day = published.last_day as is_latest,
        results.computation_id,
        results.slice,
        case when sides.is_control then 0 else results.arm end as arm
    from published
    inner join {{ bucketwise.public_ref('ab_stored_statistics') }} as results
        on published.computation_id = results.computation_id
    cross join {{ bucketwise.sides() }} as sides
    where results.kind = 'result'
),

increments as (
    select
        pieces.computation_id, sums.slice, sums.arm, sums.bucket, sums.block, sums.day
        {%- for n in range(width) %},
        sums.sum_{{ n }}
        {%- endfor %}
    from {{ bucketwise.pieced_sums(bucketwise.public_ref('ab_pieces'), bucketwise.public_ref('ab_bucket_sums')) }}
),

blocks as (
    select distinct pieces.computation_id, pieces.block from {{ bucketwise.public_ref('ab_pieces') }} as pieces
),

-- Every block, on every day, so that a running sum has a row to stand on.
grid as (
    select arms.*, buckets.n as bucket, blocks.block
    from arms
    cross join buckets
    inner join blocks on arms.computation_id = blocks.computation_id
),

-- The latest day is read most, and needs no running sum. A filter on is_latest leaves only one half.
totals as (
    {%- for is_latest in ['true', 'false'] %}
    select
        grid.experiment, grid.variant, grid.dimension, grid.dimension_value, grid.day, {{ is_latest }} as is_latest,
        grid.computation_id, grid.slice, grid.bucket, grid.block
        {%- for n in range(width) %},
        {{ 'sum(increments.sum_{})'.format(n) if is_latest == 'true' else 'sum(sum(increments.sum_{})) over ({})'.format(n, so_far) }} as sum_{{ n }}
        {%- endfor %}
    from grid
    left join increments
        on
            grid.computation_id = increments.computation_id
            and grid.slice = increments.slice
            and grid.arm = increments.arm
            and grid.bucket = increments.bucket
            and grid.block = increments.block
            and grid.day {{ '>=' if is_latest == 'true' else '=' }} increments.day
    where grid.is_latest = {{ is_latest }}
    group by
        grid.experiment, grid.variant, grid.dimension, grid.dimension_value, grid.day,
        grid.computation_id, grid.slice, grid.bucket, grid.block
    {%- if loop.first %}
    union all
    {%- endif %}
    {%- endfor %}
),

-- Column c of the layout is sum_(c mod width) in the rows of block c div width.
-- Every metric gets block 0, which every computation has.
layouts as (
    {%- for column in ['0'] + measures %}
    select layout.*, {{ bucketwise.quotient('coalesce(' ~ column ~ '_column, 0)', width) if not loop.first else 0 }} as block
    from {{ bucketwise.public_ref('ab_layout') }} as layout
    where layout.kind <> 'formula'
    {%- if not loop.last %}
    union distinct
    {%- endif %}
    {%- endfor %}
),

sliced_layouts as (
    select distinct results.slice, layouts.*
    from (
        select distinct statistics.computation_id, statistics.slice, statistics.metric
        from {{ bucketwise.public_ref('ab_stored_statistics') }} as statistics
        where statistics.kind = 'result'
    ) as results
    inner join layouts on results.computation_id = layouts.computation_id and results.metric = layouts.metric
)

select
    totals.experiment,
    totals.variant,
    layout.metric,
    totals.dimension,
    totals.dimension_value,
    {{ bucketwise.date_of_day('totals.day') }} as as_of_date,
    totals.is_latest,
    totals.bucket,
    {%- for measure in measures %}
    {%- set position = 'layout.' ~ measure ~ '_column - totals.block * ' ~ width %}
    cast(sum(case
        when {{ position }} between 0 and {{ width - 1 }} then coalesce(case {{ position }}
            {%- for n in range(width) %}
            when {{ n }} then totals.sum_{{ n }}
            {%- endfor %}
        end, 0)
        when layout.{{ measure }}_column is not null then 0
    end) as {{ bucketwise.type_of('integer' if measure == 'units' else 'float') }}) as {{ measure }}{{ ',' if not loop.last }}
    {%- endfor %}
from totals
inner join sliced_layouts as layout
    on totals.computation_id = layout.computation_id and totals.slice = layout.slice and totals.block = layout.block
group by
    totals.experiment, totals.variant, layout.metric, totals.dimension, totals.dimension_value,
    totals.day, totals.is_latest, totals.bucket
