{# Control has no result rows of its own. Crossed with this, each row stands for both its arms. #}
{% macro sides() -%}
    (select true as is_control union all select false as is_control)
{%- endmacro %}
