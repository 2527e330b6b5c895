{#- Turns a draw into a log-logistic factor with median 1: a long right tail, as money and load times have. -#}
{% macro skewed(draw, spread) -%}
    power(1 / {{ draw }} - 1, {{ spread }})
{%- endmacro %}
