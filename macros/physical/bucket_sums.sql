{# The columns of ab_bucket_sums, with their types. #}
{% macro bucket_sum_columns() %}
    {% set columns = dict.fromkeys(['computation_id', 'slice', 'arm', 'day', 'bucket', 'block'], 'integer') %}
    {% for position in range(bucketwise.block_width()) %}
        {% do columns.update({'sum_' ~ position: 'float'}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# A pass as a query that gives rows of ab_bucket_sums: those that meet a condition, each sum with a sign. #}
{% macro bucket_sum_query(plan, block, pass, condition, sign='') %}
    {% set stored = dict(zip(block.terms, pass.sums | map(attribute='stored'))) %}
    {% for position in range(pass.sums | length, pass.width) %}
        {% do stored.update({position: 'sum_' ~ position}) %}
    {% endfor %}
    {% set null = 'cast(null as ' ~ bucketwise.type_of('float') ~ ')' %}
    {% set select %}
select
    computation_id, slice, arm, day, bucket, {{ block.number }} as block
    {%- for position in range(bucketwise.block_width()) %}, {{ sign ~ stored[position] if position in stored else null }}{% endfor %}
from figures
inner join (
    select distinct series, computation_id, slice, arm from {{ plan.relations.slices }}
) as names using (series)
where {{ condition }}{{ pass.row_order }}
    {% endset %}
    {{ return({'stages': bucketwise.pass_stages(plan, pass), 'select': select}) }}
{% endmacro %}
