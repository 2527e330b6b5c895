{# Adds `bucket_days`, which is by segment, up to the slices that each segment is part of.
   The sign is always 1. A sum over both sides of the join keeps DuckDB from aggregating `bucket_days` over again. #}
{% macro roll_up(run, pass, width, by_row_slice) -%}
series_days as (
    select
        slices.series, bucket_days.day, bucket_days.bucket
        {%- for position in range(width) %},
        sum(bucket_days.sum_{{ position }}{{ ' * sign(slices.series)' if loop.first }}) as sum_{{ position }}
        {%- endfor %}
    from bucket_days
    inner join {{ run.relations.slices }} as slices
        on bucket_days.segment = slices.segment{{ ' and bucket_days.row_slice = slices.row_slice' if by_row_slice }}
    group by 1, 2, 3
    {#- Many experiments are read back a few at a time. #}
    {{- bucketwise.in_order('1') | indent(4) if pass.ids | length > 12 }}
)

{{ bucketwise.block_rows(run, pass, 'series_days', width) }}
{%- endmacro %}


{# Rows of ab_bucket_sums, from a CTE with `series`, `day`, `bucket` and the first `width` sums. #}
{% macro block_rows(run, pass, source, width) -%}
select
    computation_id, slice, arm, day, bucket, {{ pass.block }} as block,
    {%- for position in range(width) %}
    {%- if pass.is_sparse %}
    case when computation_id in ({{ pass.sums[position].ids | join(', ') }}) then sum_{{ position }} end as
    {%- endif %} sum_{{ position }}{{ ',' if not loop.last }}
    {%- endfor %}{{ ', null' * (bucketwise.block_width() - width) }}
from {{ source }}
inner join (select distinct series, computation_id, slice, arm from {{ run.relations.slices }}) as names using (series)
{%- endmacro %}
