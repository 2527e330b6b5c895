{# With many sums, all days' groups together would outgrow the aggregate's hash table. In order of day
   and cell, rows reach few groups at a time. #}
{% macro ordered_rows(plan, pass) %}
    {{ return(pass.strategy == 'merged_stretches' and pass.inputs | length > 6 and 'mark_fed_sums' not in pass.steps
        and bucketwise.before_join(pass, 'order_rows')) }}
{% endmacro %}


{% macro order_rows(plan, pass, stages) %}
    {% set source = stages[-1].name %}
    {% call bucketwise.stage(stages, 'ordered') %}
        select * from {{ source }}{{ bucketwise.in_order('day, cell') }}
    {% endcall %}
{% endmacro %}
