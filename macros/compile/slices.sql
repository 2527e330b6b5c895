{# Places each cell in each of its experiment's slicings, and gives it a segment for each facet.
   A segment is the cells of one arm that no slicing of that facet tells apart.
   Where a fact dimension is part of the slicing, its value will go between `prefix` and `suffix`. #}
{% macro segments(run, cells) -%}
{%- set rows = [] %}
{%- for slicing in run.slicings %}
    {%- do rows.append([slicing.computation_id, slicing.index, slicing.name, slicing.pattern, slicing.facet, slicing.place, slicing.fact_dimensions != []]) %}
{%- endfor -%}
with experiments as (
    {{ bucketwise.experiment_rows(run, ['last_day', 'counted_until', 'pre_from', 'pre_until']) | indent(4) }}
),

slicings as (
    {{ bucketwise.literal_rows({'computation_id': 'integer', 'slicing': 'integer', 'dimension': 'text',
        'pattern': 'integer', 'facet': 'integer', 'place': 'integer', 'splits_rows': 'boolean'}, rows) }}
),

sizes as (
    select cell, count(case when is_counted then 1 end) as unit_count
    from {{ run.relations.units }}
    group by cell
),

labelled as (
    select
        cells.cell,
        cells.arm,
        sizes.unit_count,
        slicings.*,
        {{ bucketwise.unit_label(run, 'prefix') }} as prefix,
        {{ bucketwise.unit_label(run, 'suffix') }} as suffix
    from {{ cells }} as cells
    inner join sizes on cells.cell = sizes.cell
    inner join slicings on cells.computation_id = slicings.computation_id
    where sizes.unit_count > 0 or slicings.slicing = 0
),

largest as (
    select * from (
        select
            computation_id, slicing, prefix, suffix,
            row_number() over (partition by computation_id, slicing order by sum(unit_count) desc, prefix, suffix) as size_rank
        from labelled
        group by computation_id, slicing, prefix, suffix
    ) as ranked
    where size_rank <= {{ bucketwise.slice_limit() }}
),

placed as (
    select
        cell, arm, computation_id, slicing, dimension, pattern, facet, splits_rows,
        size_rank is null as is_other,
        case when size_rank is null then '(other)' else prefix end as prefix,
        case when size_rank is null then '' else suffix end as suffix,
        sum(case when slicing > 0 then coalesce(size_rank, 63) * place else 0 end) over (partition by cell, facet) as signature
    from labelled
    left join largest using (computation_id, slicing, prefix, suffix)
)

select
    computation_id, cell, arm, slicing, dimension, pattern, facet, splits_rows, is_other, prefix, suffix,
    min(cell) over (partition by computation_id, arm, facet, signature) * {{ bucketwise.facet_limit() }} + facet as segment,
    last_day, counted_until, pre_from, pre_until
from placed
inner join experiments using (computation_id)
{%- endmacro %}


{# Says which slices each segment's sums belong to. `row_slice` is 0 for all of a segment's rows; where a fact
   dimension splits them it is the slice's own number for the rows with `row_value`, and -1 for the other rows.
   A `series` is one slice of one arm. #}
{% macro slices(run) -%}
{%- set splitting = run.slicings | selectattr('facts') | list -%}
with segments as (
    select distinct computation_id, arm, segment, slicing, dimension, splits_rows, is_other, prefix, suffix, last_day
    from {{ run.relations.segments }}
),
{%- if splitting %}

{{ bucketwise.row_values(run, splitting) }},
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
        dense_rank() over (partition by computation_id order by slicing, dimension_value) - 1 as slice,
        dense_rank() over (order by computation_id, slicing, dimension_value, arm) as series
    from labelled
)

select
    computation_id, slice, slicing, dimension, dimension_value, arm, series, last_day, segment, row_value,
    case when not splits_rows then 0 when row_value is null then -1 else slice end as row_slice
from numbered
{%- endmacro %}


{# `row_values`: the values of each slicing that splits rows, null in place of those past the largest. #}
{% macro row_values(run, slicings) -%}
{%- set rows = [] %}
{%- for slicing in slicings %}
    {%- for fact in run.facts if fact.name in slicing.facts %}
        {%- do rows.append([slicing.computation_id, slicing.pattern, run.facts.index(fact)]) %}
    {%- endfor %}
{%- endfor -%}
sliced_facts as (
    {{ bucketwise.literal_rows({'computation_id': 'integer', 'pattern': 'integer', 'fact': 'integer'}, rows) }}
),

value_counts as (
    {%- for unit, of_unit in slicings | groupby('unit', case_sensitive=true) %}
    {%- set patterns = of_unit | map(attribute='pattern') | unique | list %}
    select segments.segment, fact_rows.row_value, count(*) as row_count
    from (
        select {{ bucketwise.column_name(unit, 'id') }} as unit_id, fact, happened_at, pattern, {{ bucketwise.row_value(run, patterns) }} as row_value
        from {{ run.relations.observations }}
        inner join (select distinct pattern, fact from sliced_facts) as patterns using (fact)
    ) as fact_rows
    inner join {{ run.relations.units }} as units
        on fact_rows.unit_id = units.unit_id and coalesce(fact_rows.happened_at, units.entered_at) >= units.entered_at
    inner join (
        select cell, segment, pattern, fact, counted_until
        from {{ run.relations.segments }}
        inner join sliced_facts using (computation_id, pattern)
        where computation_id in ({{ of_unit | map(attribute='computation_id') | unique | join(', ') }})
    ) as segments on units.cell = segments.cell and fact_rows.pattern = segments.pattern and fact_rows.fact = segments.fact
    where units.is_counted and coalesce(fact_rows.happened_at, units.entered_at) < segments.counted_until
    group by 1, 2
    {{- '\n    union all' if not loop.last }}
    {%- endfor %}
),

row_values as (
    select distinct
        computation_id, slicing, prefix, suffix,
        case when size_rank <= {{ bucketwise.slice_limit() }} and not is_other and prefix || row_value || suffix <> '(other)' then row_value end as row_value
    from (
        select
            computation_id, slicing, prefix, suffix, is_other, row_value,
            row_number() over (
                partition by computation_id, slicing order by is_other, sum(row_count) desc, prefix || row_value || suffix, prefix
            ) as size_rank
        from value_counts
        inner join segments using (segment)
        group by computation_id, slicing, prefix, suffix, is_other, row_value
    ) as ranked
)
{%- endmacro %}
