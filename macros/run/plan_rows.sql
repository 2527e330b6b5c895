{# The rows of ab_plan. `settings` is what the Python model needs to know of an experiment. #}
{% macro plan_rows() %}
    {% set definitions = bucketwise.definitions() %}
    {% set run = bucketwise.current_run() %}
    {% set settling = definitions.late_days * bucketwise.day_length() %}
    {% set midnights = {} %}
    {% for table in bucketwise.plan().tables if table.midnights %}
        {% do midnights.update({table.kind ~ ' ' ~ table.name: table.midnights}) %}
    {% endfor %}
    {% set rows = [] %}
    {% for experiment in bucketwise.plan().rows %}
        {% set has_ended = experiment.until is not none and definitions.now >= experiment.until %}
        {% do rows.append([
            experiment.name, experiment.computation_id, experiment.action, 0, definitions.now,
            experiment.settings_hash, experiment.get('definition_hash'), none, experiment.last_day,
            experiment.blocked_by | unique(true) | join(', ') | truncate(300) if experiment.action == 'blocked' else none, tojson(midnights),
            has_ended and experiment.last_day == experiment.final_day and definitions.now >= experiment.until + settling
                and not invocation_args_dict.get('sample'),
            experiment.key, experiment.unit, experiment.description, experiment.owner, experiment.owner_email, experiment.url,
            experiment.file, experiment.metric_sets | join(', '), experiment.variants | join(', ', attribute='name'),
            'ended' if has_ended else 'scheduled' if not experiment.start or definitions.now < experiment.start else 'running',
            experiment.start, experiment.end, experiment.stopped,
            experiment.start and bucketwise.day_of(experiment.start), bucketwise.day_of(experiment.end - 1) if experiment.end else none,
            experiment.assign.employees_only if experiment.assign else false,
            experiment.alpha, tojson(bucketwise.analysis_settings(run, experiment)) if experiment.computation_id else none,
        ]) %}
    {% endfor %}
    {{ return(bucketwise.literal_rows({
        'experiment': 'text', 'computation_id': 'integer', 'action': 'text', 'step': 'integer', 'run_at': 'integer',
        'settings_hash': 'text', 'definition_hash': 'text', 'kept_because': 'text', 'last_day': 'integer',
        'blocked_by': 'text', 'midnights': 'text',
        'has_settled': 'boolean',
        'experiment_key': 'text', 'unit': 'text', 'description': 'text', 'owner': 'text', 'owner_email': 'text', 'url': 'text',
        'file': 'text', 'metric_sets': 'text', 'variants': 'text',
        'status': 'text',
        'starts_at': 'integer', 'ends_at': 'integer', 'stopped_at': 'integer',
        'start_day': 'integer', 'end_day': 'integer',
        'is_employees_only': 'boolean',
        'alpha': 'float', 'settings': 'text',
    }, rows)) }}
{% endmacro %}


{% macro analysis_settings(run, experiment) %}
    {% set slicings = [] %}
    {% for slicing in run.slicings | selectattr('computation_id', 'eq', experiment.computation_id) %}
        {% do slicings.append({'name': slicing.name, 'fact_dimensions': slicing.fact_dimensions}) %}
    {% endfor %}
    {{ return({
        'first_day': bucketwise.day_of(experiment.start),
        'last_day': experiment.last_day,
        'planned_last_day': bucketwise.day_of(experiment.end - 1) if experiment.end else none,
        'stopped_day': experiment.final_day if experiment.until != experiment.end else none,
        'has_ended': experiment.last_day == experiment.final_day,
        'enrol_last_day': bucketwise.day_of(experiment.enrol_until - 1) if experiment.enrol_until else none,
        'variants': experiment.variants,
        'alpha': experiment.alpha,
        'power': experiment.power,
        'slicings': slicings,
    }) }}
{% endmacro %}
