{#- No window function here, so that a filter on the date or on is_latest applies before anything is summed. -#}
{%- set width = bucketwise.block_width() %}
{%- set measures = ['units', 'numerator', 'denominator', 'pre_numerator', 'pre_denominator'] -%}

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

totals as (
    select
        arms.*,
        buckets.n as bucket,
        sums.block,
        {%- for n in range(width) %}
        sum(sums.sum_{{ n }}) as sum_{{ n }}{{ ',' if not loop.last }}
        {%- endfor %}
    from arms
    cross join buckets
    left join {{ bucketwise.public_ref('ab_bucket_sums') }} as sums
        on
            arms.computation_id = sums.computation_id
            and arms.slice = sums.slice
            and arms.arm = sums.arm
            and buckets.n = sums.bucket
            and arms.day >= sums.day
    group by
        arms.experiment, arms.variant, arms.dimension, arms.dimension_value, arms.day, arms.is_latest,
        arms.computation_id, arms.slice, arms.arm, buckets.n, sums.block
),

-- Column c of the layout is sum_(c mod width) in the rows of block c div width.
-- Every metric gets block 0, which any bucket with a unit has, and which stands in for an empty bucket's.
layouts as (
    {%- for column in ['0'] + measures %}
    select *, {{ bucketwise.quotient('coalesce(' ~ column ~ '_column, 0)', width) if not loop.first else 0 }} as block
    from {{ bucketwise.public_ref('ab_layout') }}
    where kind <> 'formula'
    {%- if not loop.last %}
    union distinct
    {%- endif %}
    {%- endfor %}
),

sliced_layouts as (
    select distinct results.slice, layouts.*
    from (
        select distinct computation_id, slice, metric
        from {{ bucketwise.public_ref('ab_stored_statistics') }}
        where kind = 'result'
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
    on totals.computation_id = layout.computation_id and totals.slice = layout.slice and coalesce(totals.block, 0) = layout.block
group by
    totals.experiment, totals.variant, layout.metric, totals.dimension, totals.dimension_value,
    totals.day, totals.is_latest, totals.bucket
