{#- A number between 0 and 1 that looks random, and is the same in every run and on every warehouse. -#}
{% macro draw(purpose, id) -%}
    {%- set text = "concat(" ~ purpose ~ ", ':', cast(" ~ id ~ " as " ~ bucketwise.type_of('text') ~ "))" -%}
    (({{ bucketwise.hash32(text) }} + 0.5) / 4294967296)
{%- endmacro %}
