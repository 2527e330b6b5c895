{% macro resolve_observations(declared, project) %}
    {% set observations = {} %}
    {% for name, declaration in declared.items() %}
        {% set at, entry = declaration['at'], declaration['entry'] %}
        {% if entry['fact'] and entry['fact'] not in project['facts'] %}
            {% do bucketwise.refuse_unknown(at, 'fact', entry.fact, project.facts) %}
        {% endif %}
        {% set is_sound = declaration['is_sound'] and project['facts'].get(entry['fact']) %}
        {% set later_keys = bucketwise.later_keys(at['kinds'], 'observation', entry) %}
        {% do observations.update({
            name: dict(entry, file=at['file'], later_keys=later_keys) if is_sound else none
        }) %}
    {% endfor %}
    {{ return(observations) }}
{% endmacro %}


{% macro resolve_metrics(declared, project) %}
    {% set metrics = dict.fromkeys(declared) %}
    {% set known = dict(project, metrics=metrics, declared_metrics=declared) %}
    {% set resolvers = {
        'numerator': bucketwise._resolve_ratio,
        'quantile': bucketwise._resolve_quantile,
        'formula': bucketwise.resolve_formula
    } %}
    {# Formulas come last, since they use the others. #}
    {% set formulas = declared.values() | selectattr('entry.formula') | list %}
    {% for declaration in declared.values() | rejectattr('entry.formula') | list + formulas %}
        {% set at, entry = declaration['at'], declaration['entry'] %}
        {% set forms = resolvers | select('in', declaration['own_keys']) | list %}
        {% do bucketwise.check_rules(at, [
            (forms | length != 1, 'give it exactly one of `numerator`, `quantile` and `formula`.'),
            (entry['denominator'] and forms in (['quantile'], ['formula']),
                'a ' ~ forms | join ~ ' has no `denominator`. Remove it.')
        ]) %}

        {% set form = forms | first %}
        {% set body = resolvers[form](at, entry, known) if form and entry[form] %}
        {% if body and declaration['is_sound'] and not at['problems'] %}
            {% set facts = body['facts'] | unique(true) | sort(case_sensitive=true) %}
            {% set shared = set(project['facts'][facts[0]]['dimensions']) %}
            {% for fact in facts[1:] %}
                {% do shared.intersection_update(project['facts'][fact]['dimensions']) %}
            {% endfor %}
            {% set metric = dict(entry, **body) %}
            {% set terms = bucketwise.metric_terms(metric) %}
            {% do metric.update(facts=facts, dimensions=shared | sort, file=at['file'],
                observations=terms | sum('sum', []) + terms | map(attribute='after') | select | list) %}
            {% do metric.update(hash=bucketwise.metric_hash(at['kinds'], metric, project)) %}
            {% do metrics.update({entry['name']: metric}) %}
        {% endif %}
    {% endfor %}
    {{ return(metrics) }}
{% endmacro %}


{# Each kind's resolver returns the keys that it adds to the metric, or none if something it uses
   is broken. #}
{% macro _resolve_ratio(at, entry, project) %}
    {% set sides = {} %}
    {% for side in ['numerator', 'denominator'] if entry[side] %}
        {% do sides.update({side: bucketwise.resolve_term(at, side, entry[side], project)}) %}
    {% endfor %}
    {% set resolved = sides.values() | list %}
    {% if none in resolved %}
        {{ return(none) }}
    {% endif %}
    {{ return(dict(
        zip(sides, resolved | map(attribute='term')),
        kind='ratio',
        facts=resolved | sum('facts', []),
        words=resolved[0]['words'] ~ ' / ' ~ sides.get('denominator', {'words': 'units'})['words'],
        closes_after=resolved | map(attribute='closes_after') | max
    )) }}
{% endmacro %}


{% macro _resolve_quantile(at, entry, project) %}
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
        'closes_after': resolved.closes_after
    }) }}
{% endmacro %}
