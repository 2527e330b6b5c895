{# The rows that ab_plan has now, as dicts. An earlier release's have fewer keys. #}
{% macro last_schedule() %}
    {% set relation = load_relation(bucketwise.own_relation('ab_plan')) %}
    {% set sql %}
        select
            *
            {%- for time in ['starts_at', 'ends_at', 'stopped_at'] %},
            {{ bucketwise.moment_of_timestamp(time) }} as {{ time }}_moment
            {%- endfor %}
        from {{ relation }}
        order by experiment
    {% endset %}
    {{ return(bucketwise.fetch_dicts(relation, sql)) }}
{% endmacro %}


{# The unpublished schedule in ab_plan, for a run that another invocation began. #}
{% macro stored_schedule() %}
    {% do bucketwise.require_materializations() %}
    {% set experiments = bucketwise.definitions().experiments %}
    {# A view is another target's schedule, left by `dbt clone`. #}
    {% set is_cloned = (load_relation(bucketwise.own_relation('ab_plan')) or {}).is_view %}
    {% set rows = ([] if is_cloned else bucketwise.last_schedule())
        | selectattr('format_version', 'eq', bucketwise.format_version())
        | selectattr('action', 'eq', 'compute')
        | selectattr('computation_id', 'ge', bucketwise.next_computation_id())
        | sort(attribute='computation_id') %}

    {% set pending = [] %}
    {% for row in rows %}
        {% set experiment = experiments.get(row.experiment, {}) %}
        {% if experiment.definition_hash != row.definition_hash %}
            {% do exceptions.raise_compiler_error("bucketwise: the definition of experiment '"
                ~ row.experiment ~ "' has changed since ab_plan was built. " ~ bucketwise.start_again()) %}
        {% endif %}
        {% do pending.append(dict(experiment,
            computation_id=row.computation_id | int, last_day=row.last_day | int)) %}
    {% endfor %}

    {% set shared = rows | first | default({'step': 0, 'midnights': '{}'}) %}
    {% set bound = bucketwise.bind_tables(bucketwise.tables_used(pending)) %}
    {% do bucketwise.raise_problems(bound.problems | selectattr('expression', 'undefined') | list) %}
    {% for table in bound.tables %}
        {% do table.update(midnights=fromjson(shared.midnights).get(table.kind ~ ' ' ~ table.name)) %}
    {% endfor %}
    {{ return({'pending': pending, 'tables': bound.tables, 'step': shared.step | int}) }}
{% endmacro %}
