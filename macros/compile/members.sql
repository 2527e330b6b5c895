{# The units that a pass counts, once for each facet. #}
{% macro members(run, pass) -%}
select
    units.unit_id,
    units.bucket,
    units.entered_at,
    {{ bucketwise.joining_day(run, pass) }} as joins_on,
    segments.*
from {{ run.relations.units }} as units
inner join (
    select distinct
        cell, segment, {{ 'pattern, ' if pass.slicings }}{{ 'pre_from, pre_until, ' if pass.is_pre }}counted_until
        {%- if pass.is_sparse %},
        -- Bit n is set if the experiment uses sum_n.
        {{ bucketwise.wanted_bits(pass) | indent(8) }} as wanted_sums
        {%- endif %}
    from {{ run.relations.segments }}
    where {{ 'splits_rows' if pass.slicings else 'not splits_rows' }} and computation_id in ({{ pass.ids | join(', ') }})
        {%- if pass.slicings %}
        and pattern in ({{ pass.slicings | map(attribute='pattern') | unique | join(', ') }})
        {%- endif %}
) as segments on units.cell = segments.cell
where units.is_counted{{ ' and units.entered_at + ' ~ pass.closes_after ~ ' <= segments.counted_until' if pass.closes_after }}
{%- endmacro %}


{# What tells one unit of one experiment, in one slice of its rows, from the next. #}
{% macro member_columns(pass) %}
    {{ return(['segment'] + (['row_slice'] if pass.slicings else []) + ['bucket', 'unit_id']) }}
{% endmacro %}


{# A window that closes at midnight closes on the day before. #}
{% macro joining_day(run, pass) -%}
    {{ bucketwise.day_sql(run, 'units.entered_at' ~ (' + ' ~ (pass.closes_after - 1) if pass.closes_after else '')) }}
{%- endmacro %}
