{# A period is a window, by its number, or a span, by minus its hours. Each is measured from its own rows alone, slices
   included, so no window depends on when it was computed. A `slice` is one slice of one period. #}

{# CTEs: `counted`, the members' rows; `placed`, the slices to which each kind of row belongs; and `slices`. #}
{% macro period_slices(tick) -%}
{%- set run, limit = tick.run, bucketwise.slice_limit() %}
{%- set kind = (['period', 'cell', 'fact'] + bucketwise.row_dimensions(run)) | join(', ') %}
{%- set slicings = zip(run.slicings | map(attribute='index'), run.slicings | map(attribute='name')) | list -%}
observations as (
    {{ bucketwise.observations(run) | indent(4) }}
),

counted as ( -- computed once
    select members.unit_id, members.cell, members.bucket, members.is_counted, observations.*
    from observations
    inner join members on observations.{{ bucketwise.column_name(tick.experiment.unit, 'id') }} = members.unit_id
    where
        happened_at >= {{ tick.starts_at }} and happened_at < {{ tick.ends_at }}
        and happened_at >= members.entered_at and {{ bucketwise.window_of('happened_at') }} < members.leaves_in
),

slicings as (
    {{ bucketwise.literal_rows({'slicing': 'integer', 'dimension': 'text'}, slicings) }}
),

labelled as (
    select
        {{ kind }}, arm, slicing, dimension, row_count,
        {{ bucketwise.slice_label(run, ['assignment']) }} as unit_label,
        {{ bucketwise.slice_label(run, ['assignment', 'fact']) }} as label
    from (
        select {{ kind }}, count(*) as row_count
        from ({{ bucketwise.period_rows() }}) as period_rows
        group by {{ kind }}
    ) as sizes
    inner join cells using (cell)
    cross join slicings
),

placed as ( -- computed once
    select
        {{ kind }}, arm, slicing, dimension, unit_label,
        {{ bucketwise.slice_number('case when is_named then size_rank else 0 end') }} as slice,
        case when is_named then label else '(other)' end as dimension_value
    from (
        select *, size_rank <= {{ limit }} and label <> '(other)' as is_named
        from (
            select *, dense_rank() over (partition by period, slicing order by size desc, label) as size_rank
            from (
                select *, sum(row_count) over (partition by period, slicing, label) as size
                from labelled
                where label is not null
            ) as sized
        ) as ranked
    ) as named
),

slices as (
    select distinct slice, period, slicing, dimension, dimension_value from placed
)
{%- endmacro %}


{# Each counted row, once for its window and once for each span that holds it. Only spans are split into buckets. #}
{% macro period_rows() -%}
select
    counted.*,
    coalesce(span, {{ bucketwise.window_of('happened_at') }}) as period,
    case when span is null then 0 else bucket end as period_bucket
from counted
cross join (select period as span, starts_at from spans union all select null as span, 0 as starts_at) as periods
where happened_at >= starts_at and (is_counted or span is null)
{%- endmacro %}


{# Those rows again, once for each slicing that applies to the guardrail. Not a CTE, which DuckDB would store whole. #}
{% macro sliced_rows(run, guardrail) -%}
select placed.slice, placed.slicing, placed.arm, period_rows.*
from ({{ bucketwise.period_rows() }}) as period_rows
inner join placed
    on period_rows.period = placed.period and period_rows.cell = placed.cell and period_rows.fact = placed.fact
    {%- for column in bucketwise.row_dimensions(run) %}
    and coalesce(period_rows.{{ column }}, '') = coalesce(placed.{{ column }}, '')
    {%- endfor %}
where placed.slicing in {{ bucketwise.guardrail_slicings(run, guardrail) }}
{%- endmacro %}


{# The units that had entered by the end of each period, by slice. Those of no named slice are in '(other)'. #}
{% macro slice_units(tick) -%}
with entries as (
    select cell, leaves_in, {{ bucketwise.window_of('greatest(entered_at, ' ~ tick.starts_at ~ ')') }} as enters_in, count(*) as unit_count
    from members
    group by cell, leaves_in, enters_in
),

cell_units as (
    select period, cell, 0 as bucket, sum(unit_count) as unit_count
    from entries
    cross join (select distinct period from slices) as periods
    where period >= enters_in and period < leaves_in
    group by period, cell
    union all
    select period, cell, bucket, unit_count
    from (select cell, bucket, count(*) as unit_count from members where is_counted group by cell, bucket) as bucket_units
    cross join spans
)

select coalesce(seen.slice, {{ bucketwise.slice_number(0) }}) as slice, slicing, arm, bucket, unit_count
from cell_units
inner join (
    select cell, arm, slicing, {{ bucketwise.slice_label(tick.run, ['assignment']) }} as unit_label
    from cells cross join slicings
) as labels using (cell)
left join (select distinct period, slicing, unit_label, slice from placed) as seen using (period, slicing, unit_label)
{%- endmacro %}


{% macro slice_number(size_rank) -%}
    (period * {{ bucketwise.facet_limit() }} + slicing) * {{ bucketwise.slice_limit() + 1 }} + {{ size_rank }}
{%- endmacro %}


{# A slice's value, from its parts of these kinds. Null on the rows of a fact that lacks one. #}
{% macro slice_label(run, kinds) -%}
    case slicing
    {%- for slicing in run.slicings if slicing.facts or not slicing.fact_dimensions %}
        {%- set columns = [] %}
        {%- for part in run.patterns[slicing.pattern] if part.kind in kinds %}
            {%- do columns.append(bucketwise.column_name(part.name, 'slice')) %}
        {%- endfor %} when {{ slicing.index }} then {{ columns | join(" || ', ' || ") or "'all'" }}
    {%- endfor %} end
{%- endmacro %}


{% macro row_dimensions(run) %}
    {% set columns = [] %}
    {% for name in run.slicings | selectattr('facts') | sum(attribute='fact_dimensions', start=[]) | unique(case_sensitive=true) %}
        {% do columns.append(bucketwise.column_name(name, 'slice')) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro guardrail_slicings(run, guardrail) -%}
    ({% for slicing in run.slicings if set(slicing.fact_dimensions).issubset(guardrail.dimensions) -%}
        {{ slicing.index }}{{ ', ' if not loop.last }}
    {%- endfor %})
{%- endmacro %}
