{# In a sparse pass most experiments use few of the sums. A row is joined to an experiment only if it feeds one of
   that experiment's own, and the others are stored as null. Bit n stands for sum_n. #}
{% macro is_sparse(pass) %}
    {% set uses = pass.sums | map(attribute='ids') | map('length') | sum %}
    {{ return(2 * uses < pass.sums | length * pass.ids | length) }}
{% endmacro %}


{# From a `computation_id`: the sums that it uses. #}
{% macro wanted_bits(pass) -%}
    {%- set bits = dict.fromkeys(pass.ids | sort, 0) %}
    {%- for sum in pass.sums %}
        {%- set bit = 2 ** loop.index0 %}
        {%- for id in sum.ids %}
            {%- do bits.update({id: bits[id] + bit}) %}
        {%- endfor %}
    {%- endfor -%}
case computation_id
    {%- for line in bits.items() | batch(4) %}
    {% for id, wanted in line %}when {{ id }} then {{ wanted }}{{ ' ' if not loop.last }}{% endfor %}
    {%- endfor %}
end
{%- endmacro %}


{# From a row of `fact_rows`: the sums that it can change. #}
{% macro fed_bits(measures) -%}
    {%- for measure in measures -%}
{{ '\n| ' if not loop.first }}case when {{ measure.name }} <> 0 then {{ measure.feeds | unique | sum }} else 0 end
    {%- endfor %}
{%- endmacro %}
