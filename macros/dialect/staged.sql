{# A select, or an `action` such as an insert on it, in which each CTE marked `NAME as ( -- computed once` is so.
   A marked CTE ends at the next bracket of its own indentation, and may stand inside one other CTE. #}
{% macro staged(select, action='') %}
    {{ return(bucketwise.dialect('staged')(select, action)) }}
{% endmacro %}

{% macro duckdb__ab_staged(select, action) %}{{ action }} {{ select }}{% endmacro %}

{# BigQuery plans a CTE anew at each reference, so a chain of them multiplies until the query is refused as too
   complex. This script puts each marked one in a temporary table. #}
{% macro bigquery__ab_staged(select, action) %}
    {%- set pieces = modules.re.split('(?ms)^( *)(\\w+) as \\( -- computed once$(.*?)^\\1\\)', select) %}
    {%- set before = [pieces[0]] %}
    {%- for indentation, name, body, after in pieces[1:] | batch(4) %}
        {%- set table = name ~ '_stage_' ~ loop.index %}
        {%- set outer = modules.re.findall('(?m)^(\\w+) as \\($', before | join)[-1] if indentation %}
create temp table {{ table }} as
{{ before | join }}{{ name }} as ({{ body }})
select * from {{ name }}{{ ') select * from ' ~ outer if outer }}{{ ')' if select.lstrip().startswith('(') }};
        {%- do before.append(indentation ~ name ~ ' as (select * from ' ~ table ~ ')' ~ after) %}
    {% endfor %}
{{ action }}
{{ before | join }}
{% endmacro %}
