{# The selects that fill ab_bucket_sums: one for each pass, and one more where a fact dimension splits its rows. #}
{% macro bucket_sums(run) %}
    {% set selects = [] %}
    {% set row_slicings = run.slicings | selectattr('facts') | list %}
    {% for pass in run.passes %}
        {% if pass.kind == 'units' %}
            {% do selects.append(bucketwise.units_pass(run, pass)) %}
        {% else %}
            {% set compile = bucketwise.quantile_pass if pass.kind == 'quantile' else bucketwise.sums_pass %}
            {% do selects.append(compile(run, dict(pass, slicings=[]))) %}
            {% set slicings = [] %}
            {% for slicing in row_slicings if slicing.computation_id in pass.ids and not pass.facts | reject('in', slicing.facts) | list %}
                {% do slicings.append(slicing) %}
            {% endfor %}
            {% do selects.append(compile(run, dict(pass, slicings=slicings))) if slicings %}
        {% endif %}
    {% endfor %}
    {{ return(selects) }}
{% endmacro %}


{# Units by the day on which they join a metric. The first block also counts those that are left out. #}
{% macro units_pass(run, pass) -%}
{%- set sums = ['is_counted'] + (['has_many_variants', 'has_unknown_variant'] if pass.block == 0 else []) -%}
-- Units{{ ' whose window has closed' if pass.closes_after }}
with segments as (
    select distinct cell, segment, counted_until
    from {{ run.relations.segments }}
    where computation_id in ({{ pass.ids | join(', ') }})
),

bucket_days as (
    select
        segments.segment,
        units.bucket,
        {{ bucketwise.joining_day(run, pass) }} as day
        {%- for flag in sums %},
        count(case when units.{{ flag }} then 1 end) as sum_{{ loop.index0 }}
        {%- endfor %}
    from {{ run.relations.units }} as units
    inner join segments on units.cell = segments.cell
    {%- if pass.closes_after %}
    where units.entered_at + {{ pass.closes_after }} <= segments.counted_until
    {%- endif %}
    group by 1, 2, 3
)

{{ bucketwise.roll_up(run, pass, sums | length, by_row_slice=false) }}
{%- endmacro %}


{# A window that closes at midnight closes on the day before. #}
{% macro joining_day(run, pass) -%}
    {{ bucketwise.day_sql(run, 'units.entered_at' ~ (' + ' ~ (pass.closes_after - 1) if pass.closes_after else '')) }}
{%- endmacro %}


{# Adds `bucket_days`, which is by segment, up to the slices that each segment is part of.
   The sign is always 1. A sum over both sides of the join keeps DuckDB from aggregating `bucket_days` over again. #}
{% macro roll_up(run, pass, width, by_row_slice) -%}
select
    computation_id, slice, arm, day, bucket, {{ pass.block }} as block,
    {% for position in range(width) %}sum_{{ position }}{{ ', ' if not loop.last }}{% endfor %}{{ bucketwise.unused_sums(width) }}
from (
    select
        slices.series, bucket_days.day, bucket_days.bucket
        {%- for position in range(width) %},
        sum(bucket_days.sum_{{ position }}{{ ' * sign(slices.series)' if loop.first }}) as sum_{{ position }}
        {%- endfor %}
    from bucket_days
    inner join {{ run.relations.slices }} as slices
        on bucket_days.segment = slices.segment{{ ' and bucket_days.row_slice = slices.row_slice' if by_row_slice }}
    group by 1, 2, 3
) as series_days
inner join (select distinct series, computation_id, slice, arm from {{ run.relations.slices }}) as names using (series)
{{- bucketwise.by_computation() if pass.ids | length > 12 }}
{%- endmacro %}


{% macro unused_sums(width) -%}
    {{ ', null' * (bucketwise.block_width() - width) }}
{%- endmacro %}
