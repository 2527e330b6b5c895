{# The CTEs of a made-up run. The last, `sums`, has daily increments by `day` and `bucket`, in the columns that
   `summed_columns` names. `bucket` and `condition` are SQL over `unit_id`. #}
{% macro made_up_sums(run, bucket, condition=none) -%}
{%- set experiment, population = run.experiment, run.population %}
{%- set width = bucketwise.block_width() -%}
with population as (
    select
        {{ bucketwise.read_as('id', population.table, population.id, run.id_kind) }} as unit_id,
        {{ bucketwise.table_moment(run, population.table) if population.table.timestamp else experiment.start }} as seen_at
    from {{ population.table.relation }}
    where {{ bucketwise.table_filter(population.table, [[experiment.first_day, experiment.last_day]]) }}
        {%- if population.where %}
        and {{ bucketwise.read_as('condition', population.table, population.where) }}
        {%- endif %}
),

ab_units as ( -- computed once
    select
        unit_id, min(seen_at) as entered_at, {{ bucket }} as bucket,
        1 as computation_id, 1 as cell, true as is_counted, false as has_many_variants, false as has_unknown_variant
    from population
    where unit_id is not null{{ ' and ' ~ condition if condition }}
    group by unit_id
),

-- There is one arm, and it is not sliced.
ab_segments as (
    select
        1 as computation_id, 1 as cell, 1 as segment, 0 as facet, false as splits_rows, {{ experiment.counted_until }} as counted_until
        {%- if experiment.pre_period %},
        {{ experiment.pre_period['from'] }} as pre_from, {{ experiment.pre_period.until }} as pre_until
        {%- endif %}
),

ab_slices as (
    select 1 as computation_id, 1 as segment, 1 as series, 0 as slice, 0 as row_slice, 0 as arm, {{ experiment.last_day }} as last_day
),

ab_observations as ( -- computed once
    {{ bucketwise.observations(run) | trim | indent(4) }}
),
{%- for select in bucketwise.bucket_sums(run) %}

block_{{ loop.index0 }} as (
    {{ select | indent(4) }}
),
{%- endfor %}

sums as (
    {%- for pass in run.passes %}
    select
        day, bucket
        {%- for column in bucketwise.summed_columns(run) -%}
        , {{ 'sum_' ~ column % width if column // width == pass.block else 'null' }} as column_{{ column }}
        {%- endfor %}
    from block_{{ pass.block }}{{ '\n    union all' if not loop.last }}
    {%- endfor %}
)
{%- endmacro %}


{# The numbers of the columns that the run's metrics are made of. A quantile's six levels follow its two sums. #}
{% macro summed_columns(run) %}
    {% set columns = [0] %}
    {% for (unit, name), layout in run.layouts.items() %}
        {% do columns.extend(layout.items() | rejectattr(0, 'in', ['rows', 'addends']) | map('last')) %}
        {% do columns.extend(range(layout.numerator + 2, layout.numerator + 8)) if bucketwise.definitions().metrics[name].quantile %}
    {% endfor %}
    {{ return(columns | unique | sort) }}
{% endmacro %}


{% macro column_totals(run) -%}
    {%- for column in bucketwise.summed_columns(run) -%}
    coalesce(sum(cast(column_{{ column }} as {{ bucketwise.type_of('float') }})), 0) as column_{{ column }}{{ ', ' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
