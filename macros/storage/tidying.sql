{# The condition for the rows that a run deletes before it adds its own, or none: those that the last
   run superseded, unless they are final, and those that were never published. Older ones went when
   that run began. It is made of constants, so that other partitions are not read. #}
{% macro superseded_computations() %}
    {% set last_run = bucketwise.next_computation_id() - bucketwise.ids_per_run() %}
    {% set published = bucketwise.stored_experiments().values()
        | selectattr('computation_id', 'ge', last_run) | list %}
    {% set superseded = published | map(attribute='earlier') | select | map('last')
        | rejectattr('is_frozen') | list %}
    {% set condition = 'computation_id in ({}) or (computation_id >= {} and computation_id not in ({}))'.format(
        superseded | join(', ', attribute='computation_id') or -1,
        last_run,
        published | join(', ', attribute='computation_id') or -1) %}
    {{ return(condition if bucketwise.work() else none) }}
{% endmacro %}


{# The row of a revision stays in ab_stored_experiments, though its results go unless they are final. #}
{% macro superseded_publications() %}
    {% set condition = bucketwise.superseded_computations() %}
    {{ return(condition and 'change is null and (' ~ condition ~ ')') }}
{% endmacro %}
