{% macro resolve_observations(declared, project) %}
    {% set observations = {} %}
    {% for name, declaration in declared.items() %}
        {% set entry = declaration['entry'] %}
        {% if entry['fact'] and entry['fact'] not in project['facts'] %}
            {% do bucketwise.refuse_unknown(declaration.at, 'fact', entry.fact, project.facts) %}
        {% endif %}
        {% set is_sound = declaration['is_sound'] and project['facts'].get(entry['fact']) %}
        {% do observations.update({name: dict(entry, file=declaration['at']['file']) if is_sound else none}) %}
    {% endfor %}
    {{ return(observations) }}
{% endmacro %}


{% macro resolve_metrics(declared, project) %}
    {% set metrics = dict.fromkeys(declared) %}
    {# Formulas come last, since they use the others. #}
    {% set formulas = declared.values() | selectattr('entry.formula') | list %}
    {% for declaration in declared.values() | rejectattr('entry.formula') | list + formulas %}
        {% set at, entry = declaration['at'], declaration['entry'] %}
        {% set before = at['problems'] | length %}
        {% set forms = ['numerator', 'quantile', 'formula'] | select('in', declaration['own_keys']) | list %}
        {% if forms | length != 1 %}
            {% do bucketwise.add_problem(at, 'give it exactly one of `numerator`, `quantile` and `formula`.') %}
        {% elif entry['denominator'] and forms != ['numerator'] %}
            {% do bucketwise.add_problem(at, 'a ' ~ forms[0] ~ ' has no `denominator`. Remove it.') %}
        {% endif %}

        {% set body = bucketwise.resolve_formula(at, entry, declared, metrics) if entry['formula']
            else bucketwise.resolve_quantile(at, entry, project) if entry['quantile']
            else bucketwise.resolve_ratio(at, entry, project) if entry['numerator'] %}
        {% if body and declaration['is_sound'] and at['problems'] | length == before %}
            {% set facts = body['facts'] | unique(true) | sort(case_sensitive=true) %}
            {% set shared = set(project['facts'][facts[0]]['dimensions']) %}
            {% for fact in facts[1:] %}
                {% do shared.intersection_update(project['facts'][fact]['dimensions']) %}
            {% endfor %}
            {% set metric = dict(entry, **body) %}
            {% set terms = bucketwise.metric_terms(metric) %}
            {% do metric.update(facts=facts, dimensions=shared | sort, file=at['file'],
                observations=terms | sum('sum', []) + terms | map(attribute='after') | select | list) %}
            {% do metrics.update({entry['name']: metric}) %}
        {% endif %}
    {% endfor %}
    {{ return(metrics) }}
{% endmacro %}


{# Each kind's resolver returns the keys that it adds to the metric, or none if something it uses is broken. #}
{% macro resolve_ratio(at, entry, project) %}
    {% set body = {'kind': 'ratio', 'facts': []} %}
    {% set sides = [] %}
    {% for side in ['numerator', 'denominator'] if entry[side] %}
        {% set resolved = bucketwise.resolve_term(at, side, entry[side], project) %}
        {% do sides.append(resolved) %}
        {% do body.update({side: resolved['term'], 'facts': body['facts'] + resolved['facts']}) if resolved %}
    {% endfor %}
    {% if none in sides %}
        {{ return(none) }}
    {% endif %}
    {{ return(dict(
        body,
        words=sides[0]['words'] ~ ' / ' ~ (sides[1]['words'] if entry['denominator'] else 'units'),
        closes_after=sides | map(attribute='term.window.to', default=0) | max
    )) }}
{% endmacro %}


{% macro resolve_quantile(at, entry, project) %}
    {% set quantile = entry.quantile %}
    {% set term = dict(at.kinds.term.defaults, sum=[quantile.of] | select | list, window=quantile.window) %}
    {% set resolved = bucketwise.resolve_term(at, 'quantile', term, project) %}
    {% if not resolved or not quantile.q %}
        {{ return(none) }}
    {% elif not project.observations[quantile.of].value %}
        {% do bucketwise.add_problem(at,
            "the observation '" ~ quantile.of ~ "' has no `value` to take a quantile of. Give it one.") %}
    {% endif %}
    {{ return({
        'kind': 'quantile',
        'facts': resolved.facts,
        'words': 'p{:g} of {}'.format(100 * quantile.q, resolved.words),
        'closes_after': quantile.window.to if quantile.window else 0
    }) }}
{% endmacro %}
