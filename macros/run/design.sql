{# The choices that an experiment's decision rests on. A change of one is a revision. #}
{% macro design_of(experiment) %}
    {% set definitions = bucketwise.definitions() %}
    {% set design = {
        'start': experiment.start,
        'end': experiment.end,
        'stopped': experiment.stopped,
        'enrol_from': experiment.enrol_from - experiment.start,
        'enrol_until': experiment.enrol_until,
        'variants': bucketwise.hashed_variants(experiment),
        'alpha': experiment.alpha,
    } %}
    {% for key, role in {'primary': 'primary', 'guardrails': 'guardrail'}.items() %}
        {% set metrics = {} %}
        {% for use in experiment.metrics | selectattr('role', 'eq', role) %}
            {% set meaning = definitions.metrics[use.metric].hash %}
            {% do metrics.update({use.metric: [meaning[:12], use.margin]}) %}
        {% endfor %}
        {% do design.update({key: metrics}) %}
    {% endfor %}
    {{ return(design) }}
{% endmacro %}


{# How it differs from the stored one, as a sentence of ab_revisions.change, or none. #}
{% macro design_change(design, previous) %}
    {% set changed = [] %}
    {% for key, value in fromjson(previous.design or '{}').items() if design[key] != value %}
        {% do changed.append('`' ~ key ~ '`') %}
    {% endfor %}
    {{ return('Its plan changed: ' ~ changed | join(', ') ~ '.' if changed else none) }}
{% endmacro %}
