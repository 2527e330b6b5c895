{# A select of `groups`, their `row_count`, and exact percentiles of the values that are not null,
   interpolated. `columns` maps the name of each to its (SQL, share). #}
{% macro percentiles(rows, groups, columns) %}
    {{ return(bucketwise.dialect('percentiles')(rows, groups, columns)) }}
{% endmacro %}

{% macro default__ab_percentiles(rows, groups, columns) -%}
        select
            {{ groups }}, count(*) as row_count
            {%- for name, (sql, share) in columns.items() %},
            percentile_cont({{ share }}) within group (order by {{ sql }}) as {{ name }}
            {%- endfor %}
        from {{ rows }}
        group by {{ groups }}
{%- endmacro %}

{# It has only a window function. An array of a group's values would outgrow the limit on a row. #}
{% macro bigquery__ab_percentiles(rows, groups, columns) -%}
        select distinct
            {{ groups }}, count(*) over (partition by {{ groups }}) as row_count
            {%- for name, (sql, share) in columns.items() %},
            percentile_cont({{ sql }}, {{ share }}) over (partition by {{ groups }}) as {{ name }}
            {%- endfor %}
        from {{ rows }}
{%- endmacro %}
