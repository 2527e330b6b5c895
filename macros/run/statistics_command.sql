{# `bucketwise build` fills the table ab_statistics in the Python model's place. #}
{% macro uses_command() %}
    {{ return(var('ab_statistics', 'model') | trim | lower == 'command') }}
{% endmacro %}


{# Advice for a run that cannot go on. It names the command that can publish in this project. #}
{% macro start_again() %}
    {% set program = 'bucketwise' if bucketwise.uses_command() or not bucketwise.has_python_models() else 'dbt' %}
    {{ return('Run `' ~ program ~ ' build --select ab_plan+`.') }}
{% endmacro %}


{% macro statistics_model() %}
    {{ return('ab_command_statistics' if bucketwise.uses_command() else 'ab_statistics') }}
{% endmacro %}


{# Its columns. A test holds them to the Python library's. #}
{% macro statistics_columns() %}
    {% set columns, per_arm = {'computation_id': 'integer', 'kind': 'text'}, {} %}
    {% for kind, names in [('integer', 'units'), ('float', 'numerator denominator mean std'), ('integer', 'new_units day_rows'), ('float', 'day_mean')] %}
        {% do per_arm.update(dict.fromkeys(names.split(), kind)) %}
    {% endfor %}
    {% do columns.update(dict.fromkeys(['day', 'arm', 'slice'], 'integer')) %}
    {% do columns.update(dict.fromkeys(['variant', 'control', 'metric', 'dimension', 'dimension_value'], 'text'), **per_arm) %}
    {% for name, kind in per_arm.items() %}
        {% do columns.update({'control_' ~ name: kind}) %}
    {% endfor %}
    {% for kind, names in [
        ('float', 'raw_diff raw_diff_se diff diff_se diff_low diff_high t_stat p_value lift lift_low lift_high mde variance_reduction'),
        ('float', 'mw_z mw_p_value z_score z_p_value numerator_p_value denominator_p_value normality_p_value'),
        ('float', 'sequential_low sequential_high p_adjusted'),
        ('boolean', 'margin_holds'),
        ('text', 'verdict message check_name subject status insight'),
        ('float', 'value reference_value'),
        ('integer', 'bucket'),
        ('text', 'decision'),
        ('boolean', 'is_complete'),
    ] %}
        {% do columns.update(dict.fromkeys(names.split(), kind)) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# The post-hook of the model that empties the table. A run that had got further goes back to just before it. #}
{% macro await_statistics() %}
    {% set step = bucketwise.steps().index('ab_sums_to_test') %}
    {% if bucketwise.is_building() and bucketwise.work() and bucketwise.finished_step() >= step %}
        {% do bucketwise.cache().update(finished_step=step) %}
        {% do log('bucketwise: the sums are ready, and nothing is published until they are tested. '
            ~ 'Run `bucketwise build` in place of `dbt build`.', info=true) if not env_var('BUCKETWISE_BUILD', '') %}
        {{ bucketwise.record_step(step, bucketwise.pending_ids()) }}
    {% endif %}
{% endmacro %}


{# For the command: {release, computation_ids, relations, finish}. The last is the statement that says they are tested. #}
{% macro statistics_due() %}
    {% set step, relations = bucketwise.steps().index('ab_statistics'), {} %}
    {% set ids = bucketwise.last_schedule() | selectattr('action', 'eq', 'compute') | selectattr('step', 'eq', step - 1)
        | map(attribute='computation_id') | map('int') | select('ge', bucketwise.next_computation_id()) | list %}
    {% for name in ['ab_manifests', 'ab_layout', 'ab_coverage', 'ab_pieces', 'ab_sums_to_test', 'ab_command_statistics'] %}
        {% do relations.update({name: bucketwise.own_relation(name)}) %}
    {% endfor %}
    {{ return({'release': bucketwise.release(), 'computation_ids': ids,
        'relations': relations, 'finish': bucketwise.record_step(step, '(' ~ ids | join(', ') ~ ')')}) }}
{% endmacro %}


{% macro require_statistics() %}
    {% if bucketwise.is_building() and 'model.bucketwise.ab_statistics' in selected_resources and not bucketwise.has_python_models() %}
        {% do exceptions.raise_compiler_error('bucketwise: dbt runs no Python models on this warehouse. Run `bucketwise build` '
            ~ 'in place of `dbt build`; it takes the same flags. To have `dbt build` succeed without publishing, set the var `ab_statistics: command`.') %}
    {% endif %}
{% endmacro %}
