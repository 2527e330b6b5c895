{{ config(bucketwise.table_config('ab_sums_to_test')) }}
-- depends_on: {{ bucketwise.own_ref('ab_manifests') }}
{%- set sums = bucketwise.pieced_sums(bucketwise.public_ref('ab_pieces'), bucketwise.public_ref('ab_bucket_sums')) %}
{%- set positions = range(bucketwise.block_width()) %}
{#- Health checks and insights look at every day of the whole population, and of the count of units. #}
{%- set is_opening = 'sums.day < pieces.tested_from and sums.slice <> 0 and sums.block <> 0' %}

select
    pieces.computation_id, sums.slice, sums.arm, sums.day, sums.bucket, sums.block
    {%- for n in positions %},
    sums.sum_{{ n }}
    {%- endfor %}
from {{ sums }}
where pieces.computation_id in {{ bucketwise.pending_ids() }} and not ({{ is_opening }})

union all

select
    pieces.computation_id, sums.slice, sums.arm, pieces.tested_from - 1 as day, sums.bucket, sums.block
    {%- for n in positions %},
    sum(sums.sum_{{ n }}) as sum_{{ n }}
    {%- endfor %}
from {{ sums }}
where pieces.computation_id in {{ bucketwise.carrying_ids() }} and {{ is_opening }} and sums.bucket >= 0
group by 1, 2, 3, 4, 5, 6
