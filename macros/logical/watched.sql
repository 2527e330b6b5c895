{# The metrics that an experiment's decision rests on: primary metrics, guardrails and their formulas' inputs. #}
{% macro deciding_metrics(experiment) %}
    {% set metrics, deciding = bucketwise.definitions().metrics, [] %}
    {% for use in experiment.metrics | selectattr('role', 'in', ['primary', 'guardrail']) %}
        {% set formula = metrics[use.metric].formula %}
        {% for name in (formula.inputs if formula else [use.metric]) %}
            {% do deciding.append(metrics[name]) %}
        {% endfor %}
    {% endfor %}
    {{ return(deciding) }}
{% endmacro %}


{# Adds to a logical plan the terms with which health checks watch each observation of a deciding metric.
   They are the same whatever the metric makes of its rows:

   rows, value           plain sums, on the day of each row
   pre_rows              its rows before the experiment
   hour_before_entry, day_before_entry   its rows that came just too soon to count

   `watched` is {(unit, metric): {observation: {role: id}}}. #}
{% macro with_watched_terms(plan) %}
    {% set definitions, readers, watched = bucketwise.definitions(), {}, {} %}
    {% for experiment in plan.experiments %}
        {% for metric in bucketwise.deciding_metrics(experiment) %}
            {% do readers.setdefault((experiment.unit, metric.name), []).append(experiment) %}
        {% endfor %}
    {% endfor %}
    {% for (unit, name), experiments in readers.items() %}
        {% for observation in definitions.metrics[name].observations %}
            {% do watched.setdefault((unit, name), {}).update({observation: bucketwise._watch(plan, unit, observation, experiments)}) %}
        {% endfor %}
    {% endfor %}
    {{ return(dict(plan, watched=watched)) }}
{% endmacro %}


{% macro _watch(plan, unit, name, experiments) %}
    {% set definitions = bucketwise.definitions() %}
    {% set observation = definitions.observations[name] %}
    {% set rows = {'aggregate': 'sum', 'unit': unit, 'observations': [name], 'valued': [],
        'window': none, 'after': none, 'within': none, 'threshold': none, 'cap': none} %}
    {% set terms = {'rows': rows} %}
    {% do terms.update(value=dict(rows, valued=[name])) if observation.value is not none %}
    {% do terms.update(
        pre_rows=dict(rows, is_pre_period=true),
        hour_before_entry=dict(rows, window={'from': -bucketwise.day_length() // 24, 'to': 0}),
        day_before_entry=dict(rows, window={'from': -bucketwise.day_length(), 'to': 0}),
    ) if definitions.facts[observation.fact].timestamp %}

    {% set ids = {} %}
    {% for role, term in terms.items() %}
        {% set readers = (experiments | selectattr('pre_period') if term.is_pre_period else experiments) | map(attribute='computation_id') | list %}
        {% do ids.update({role: bucketwise.add_term(plan.terms, term, readers)}) if readers %}
    {% endfor %}
    {{ return(ids) }}
{% endmacro %}
