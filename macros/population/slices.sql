{# Says which slices each segment's sums belong to. `row_slice` is 0 for all of a segment's rows; where a fact
   dimension splits them it is the slice's own number for the rows with `row_value`, and -1 for the other rows.
   A `series` is one slice of one arm. #}
{% macro slices(plan) -%}
{%- set splitting = plan.slicings | selectattr('facts') | list -%}
with segments as (
    select distinct computation_id, arm, segment, slicing, dimension, splits_rows, is_other, prefix, suffix, last_day
    from {{ plan.relations.segments }}
),
{%- if splitting %}

{{ bucketwise.row_values(plan, splitting) }},
{%- endif %}

labelled as (
    select
        computation_id, arm, segment, slicing, dimension, splits_rows, last_day,
        prefix as dimension_value,
        cast(null as {{ bucketwise.type_of('text') }}) as row_value
    from segments
    where not splits_rows
    {%- if splitting %}
    union all
    select distinct
        computation_id, arm, segment, slicing, dimension, splits_rows, last_day,
        coalesce(prefix || row_value || suffix, '(other)'),
        row_value
    from segments
    inner join row_values using (computation_id, slicing, prefix, suffix)
    {%- endif %}
),

numbered as (
    select
        *,
        case when slicing = 0 then 0 else {{ bucketwise._slice_id() }} end as slice,
        dense_rank() over (order by computation_id, slicing, dimension_value, arm) as series
    from labelled
)

select
    computation_id, slice, slicing, dimension, dimension_value, arm, series, last_day, segment, row_value,
    case when not splits_rows then 0 when row_value is null then -1 else slice end as row_slice
from numbered
{%- endmacro %}


{# A positive 60-bit hash of what a slice means, so that it is the same in every run. #}
{% macro _slice_id() -%}
    {%- set label = "dimension || ' = ' || dimension_value" -%}
    1 + {{ bucketwise.hash60(label) }}
{%- endmacro %}


{% macro hash60(text) -%}
    {{ bucketwise.hash32("'high:' || " ~ text) }} * {{ 2 ** 28 }} + mod({{ bucketwise.hash32("'low:' || " ~ text) }}, {{ 2 ** 28 }})
{%- endmacro %}
