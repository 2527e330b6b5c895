{# The daily run's queries, giving the rows of ab_bucket_sums that its computations cannot carry. #}
{% macro new_sum_queries(plan) %}
    {% set changes, queries = bucketwise.changes(plan), [] %}
    {% for block in plan.blocks %}
        {% set computed, subtracted = {}, {} %}
        {% for experiment in plan.experiments if block.number in changes[experiment.computation_id].from_days %}
            {% set change = changes[experiment.computation_id] %}
            {% set from_day = change.from_days[block.number] %}
            {% do computed.setdefault(from_day, []).append(experiment.computation_id) if from_day <= experiment.last_day %}
            {% do subtracted.setdefault(from_day, []).append(experiment.computation_id) if block.number in change.subtracted %}
        {% endfor %}
        {% for pass in (bucketwise.block_passes(plan, block, computed | min) if computed else []) %}
            {% do queries.append(bucketwise.bucket_sum_query(plan, block, pass, bucketwise._on_days('>=', computed))) %}
        {% endfor %}
        {% do queries.extend(bucketwise.subtractions(plan, block, bucketwise._on_days('<', subtracted))) if subtracted %}
    {% endfor %}
    {{ return(queries) }}
{% endmacro %}


{% macro _on_days(operator, computations) %}
    {% set conditions = [] %}
    {% for day, ids in computations.items() %}
        {% do conditions.append('(day {} {} and computation_id in ({}))'.format(operator, day, ids | join(', '))) %}
    {% endfor %}
    {{ return(conditions | join(' or ')) }}
{% endmacro %}


{# A computation's sums are its pieces. Each is the rows of one block, up to `last_day`, that a
   computation stored under its own id, `written_by`. So earlier days are never copied. Pieces may
   overlap, where one subtracts from another. #}
{% macro piece_columns() %}
    {{ return(dict.fromkeys(['computation_id', 'block', 'written_by', 'first_day', 'last_day', 'tested_from'], 'integer')) }}
{% endmacro %}


{% macro piece_rows(plan) -%}
{%- set rows = [] %}
{%- for experiment in plan.experiments %}
    {%- set change = bucketwise.changes(plan)[experiment.computation_id] %}
    {%- for block, from_day in change.from_days.items() %}
        {%- do rows.append([experiment.computation_id, block, from_day, block in change.subtracted]) %}
    {%- endfor %}
{%- endfor -%}
with blocks as (
    select *
    from ({{ bucketwise.literal_rows({'computation_id': 'integer', 'block': 'integer', 'from_day': 'integer', 'subtracts': 'boolean'}, rows) }}) as own
    inner join ({{ bucketwise.change_rows(plan) }}) as changes using (computation_id)
)

select
    computation_id, block, computation_id as written_by,
    case when subtracts then first_day else from_day end as first_day, last_day, tested_from
from blocks
where subtracts or from_day <= last_day
union all
select
    blocks.computation_id, blocks.block, pieces.written_by,
    pieces.first_day, least(pieces.last_day, blocks.from_day - 1), blocks.tested_from
from blocks
inner join {{ this }} as pieces on blocks.previous_id = pieces.computation_id and blocks.block = pieces.block
where pieces.first_day < blocks.from_day
{%- endmacro %}


{% macro change_rows(plan) %}
    {% set rows = [] %}
    {% for experiment in plan.experiments %}
        {% set change = bucketwise.changes(plan)[experiment.computation_id] %}
        {% do rows.append([experiment.computation_id, change.previous_id, experiment.first_day, experiment.last_day, change.tested_from]) %}
    {% endfor %}
    {{ return(bucketwise.literal_rows(dict.fromkeys(['computation_id', 'previous_id', 'first_day', 'last_day', 'tested_from'], 'integer'), rows)) }}
{% endmacro %}


{# What follows `from` in a select of computations' sums. `pieces.computation_id` says whose they are. #}
{% macro pieced_sums(pieces, sums) -%}
    {{ pieces }} as pieces
    inner join {{ sums }} as sums
        on pieces.written_by = sums.computation_id and pieces.block = sums.block and pieces.last_day >= sums.day
{%- endmacro %}
