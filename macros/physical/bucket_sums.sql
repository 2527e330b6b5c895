{# The columns of ab_bucket_sums, with their types. #}
{% macro bucket_sum_columns() %}
    {% set columns = dict.fromkeys(['computation_id', 'slice', 'arm', 'day', 'bucket', 'block'], 'integer') %}
    {% for position in range(bucketwise.block_width()) %}
        {% do columns.update({'sum_' ~ position: 'float'}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# The daily run's queries: one for each pass, giving rows of ab_bucket_sums. #}
{% macro bucket_sum_queries(plan) %}
    {% set queries = [] %}
    {% for pass in plan.passes %}
        {% set select %}
select
    computation_id, slice, arm, day, bucket, {{ pass.block }} as block
    {%- for sum in pass.sums %},
    {{ sum.stored }}
    {%- endfor %}
    {%- for position in range(pass.sums | length, pass.width) %}, sum_{{ position }}{% endfor %}
    {{- (', cast(null as ' ~ bucketwise.type_of('float') ~ ')') * (bucketwise.block_width() - pass.width) }}
from figures
inner join (
    select distinct series, computation_id, slice, arm from {{ plan.relations.slices }}
) as names using (series)
        {% endset %}
        {% do queries.append({'stages': bucketwise.pass_stages(plan, pass), 'select': select}) %}
    {% endfor %}
    {{ return(queries) }}
{% endmacro %}
