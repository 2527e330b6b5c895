{# Aggregate: the exact percentile, interpolated, of values that are never null. #}
{% macro group_percentile(sql, share) %}
    {{ return(adapter.dispatch('group_percentile', 'bucketwise')(sql, share)) }}
{% endmacro %}

{% macro duckdb__group_percentile(sql, share) %}quantile_cont({{ sql }}, {{ share }}){% endmacro %}

{% macro bigquery__group_percentile(sql, share) -%}
    {%- set sorted, place = 'array_agg(' ~ sql ~ ' order by ' ~ sql ~ ')', '(' ~ share ~ ' * (count(*) - 1))' -%}
    {{ sorted }}[offset(cast(floor({{ place }}) as int64))] * (1 - {{ place }} + floor({{ place }}))
    + {{ sorted }}[offset(cast(ceil({{ place }}) as int64))] * ({{ place }} - floor({{ place }}))
{%- endmacro %}
