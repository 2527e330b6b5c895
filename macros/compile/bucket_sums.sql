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
),

{{ bucketwise.roll_up(run, pass, sums | length, by_row_slice=false) }}
{%- endmacro %}
