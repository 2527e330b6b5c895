{# What a computation is made from, besides rows. It is stored with it, as `inputs`:

   sources         what it needs of the ledger; see `sources_of`
   counted_until   the moment at which its rows end
   hash            of all that the YAML gives it #}
{% macro inputs_of(experiment, tables) %}
    {% set metrics, described = bucketwise.definitions().metrics, [] %}
    {% for use in experiment.metrics %}
        {% do described.append(metrics[use.metric].description) %}
    {% endfor %}
    {{ return({
        'sources': bucketwise.sources_of(experiment, tables),
        'counted_until': bucketwise.counted_until(experiment),
        'hash': bucketwise.integer_hash([bucketwise.release(), experiment.definition_hash, experiment.settings_hash, described,
            experiment.assign.overrides if experiment.assign else []]),
    }) }}
{% endmacro %}


{# The ids of the pending computations that would only repeat their previous one. #}
{% macro current_computations(plan) %}
    {% set pairs = [] %}
    {% for row in bucketwise.last_schedule() | selectattr('action', 'eq', 'compute') | rejectattr('has_settled') %}
        {% set previous = bucketwise.carried_computation({'name': row.experiment}) %}
        {% do pairs.append([row.computation_id | int, previous.computation_id]) if previous and previous.inputs == row.inputs %}
    {% endfor %}
    {% set sql %}
        select pairs.computation_id
        from ({{ bucketwise.literal_rows({'computation_id': 'integer', 'previous_id': 'integer'}, pairs) }}) as pairs
        cross join (select 1 as side union all select -1 as side) as sides
        left join {{ this }} as coverage
            on coverage.computation_id = case when side = 1 then pairs.computation_id else pairs.previous_id end
        group by pairs.computation_id
        having sum(side * {{ bucketwise.row_hash(['kind', 'subject', 'day', 'row_count', 'fingerprint']) }}) = 0
    {% endset %}
    {{ return(run_query(sql).columns[0].values() | map('int') | list if pairs else []) }}
{% endmacro %}
