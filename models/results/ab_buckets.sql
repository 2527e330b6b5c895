{#- No window function here, so that a filter on the date or on is_latest applies before anything is summed. -#}
{%- set width = bucketwise.block_width() -%}

with published as (
    {{ bucketwise.published() }}
),

buckets as (
    {{ bucketwise.integers(0, 199) }}
),

arms as (
    select distinct
        published.experiment,
        if(sides.is_control, results.control, results.variant) as variant,
        results.dimension,
        results.dimension_value,
        results.day,
        results.day = published.last_day as is_latest,
        results.computation_id,
        results.slice,
        if(sides.is_control, 0, results.arm) as arm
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
    group by all
),

sliced_metrics as (
    select distinct computation_id, slice, metric
    from {{ bucketwise.public_ref('ab_stored_statistics') }}
    where kind = 'result'
)

-- Column c of the layout is sum_(c mod width) in the rows of block c div width.
select
    totals.experiment,
    totals.variant,
    layout.metric,
    totals.dimension,
    totals.dimension_value,
    {{ bucketwise.date_of_day('totals.day') }} as as_of_date,
    totals.is_latest,
    totals.bucket,
    {%- for measure in ['units', 'numerator', 'denominator', 'pre_numerator', 'pre_denominator'] %}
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
inner join sliced_metrics
    on totals.computation_id = sliced_metrics.computation_id and totals.slice = sliced_metrics.slice
inner join {{ bucketwise.public_ref('ab_layout') }} as layout
    on sliced_metrics.computation_id = layout.computation_id and sliced_metrics.metric = layout.metric
where layout.kind <> 'formula'
group by all
