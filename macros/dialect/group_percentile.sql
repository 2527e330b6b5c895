{# A select of `groups`, `row_count` and `quantile`: the exact percentile, interpolated, of the `amount` in `rows`. #}
{% macro group_percentile(rows, groups, share) %}
    {{ return(bucketwise.dialect('group_percentile')(rows, groups, share)) }}
{% endmacro %}

{% macro duckdb__ab_group_percentile(rows, groups, share) -%}
select {{ groups }}, count(*) as row_count, quantile_cont(amount, {{ share }}) as quantile
from {{ rows }}
group by {{ groups }}
{%- endmacro %}

{# By rank, since an array of a group's values would outgrow the limit on a row. #}
{% macro default__ab_group_percentile(rows, groups, share) -%}
select
    {{ groups }},
    min(total) as row_count,
    min(amount) + min(place - floor(place)) * (max(amount) - min(amount)) as quantile
from (
    select
        {{ groups }}, amount, count(*) as ties,
        sum(count(*)) over (partition by {{ groups }} order by amount) as rows_so_far,
        sum(count(*)) over (partition by {{ groups }}) as total,
        {{ share }} * (sum(count(*)) over (partition by {{ groups }}) - 1) as place
    from {{ rows }}
    group by {{ groups }}, amount
) as ranked
where rows_so_far > floor(place) and rows_so_far - ties <= ceil(place)
group by {{ groups }}
{%- endmacro %}
