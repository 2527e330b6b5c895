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
