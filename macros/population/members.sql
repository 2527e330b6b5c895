{# A member is a unit in one segment of one experiment. These are the ones that a pass counts. #}
{% macro members(plan, pass) -%}
    {%- set patterns = pass.slicings | map(attribute='pattern') | unique | list %}
    {%- set columns = ['cell', 'segment', 'counted_until'] + pass.member_columns %}
    {%- do columns.extend(['pre_from', 'pre_until']) if pass.is_pre_period %}
    {%- do columns.append('starts_at') if pass.lookback %}
    {%- do columns.append('pattern') if patterns -%}
        select
            units.unit_id, units.bucket, units.entered_at,
            {{ bucketwise.joining_day(plan, pass) }} as joins_on,
            segments.*
        from {{ plan.relations.units }} as units
        inner join (
            select distinct {{ columns | join(', ') }}
            from {{ plan.relations.segments }}
            where
                computation_id in ({{ pass.readers | join(', ') }})
                and {{ 'pattern in (' ~ patterns | join(', ') ~ ') and' if patterns else 'not' }} splits_rows
        ) as segments on units.cell = segments.cell
        where units.is_counted and {{ bucketwise.has_joined(pass) }}
{%- endmacro %}


{# The columns that tell one member, in one slice of its rows, from the next. #}
{% macro member_of(pass) %}
    {{ return(pass.groups + ['bucket', 'unit_id']) }}
{% endmacro %}


{# A unit joins a metric once its window has closed. One that closes at midnight does so the day before. #}
{% macro joining_day(plan, pass) %}
    {{ return(bucketwise.day_sql(plan, 'units.entered_at + ' ~ [pass.closes_after - 1, 0] | max)) }}
{% endmacro %}


{% macro has_joined(pass) %}
    {% set closed = ['units.entered_at + ' ~ pass.closes_after ~ ' <= segments.counted_until'] if pass.closes_after else [] %}
    {{ return((closed + pass.member_filters) | join(' and ') or 'true') }}
{% endmacro %}
