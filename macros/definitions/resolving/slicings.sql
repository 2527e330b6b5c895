{# [{name, parts: [{name, kind}]}]. One from ab_defaults that does not fit this experiment's tables is skipped. #}
{% macro resolve_slicings(declaration, unit, project) %}
    {% set at, entry = declaration.at, declaration.entry %}
    {% set is_own = declaration.written.dimensions %}
    {% set of_units = project.assignments | select | selectattr('unit', 'eq', unit) | map(attribute='dimensions') | map('list') | sum(start=[]) %}
    {% set of_facts = [] %}
    {% for fact in project.facts.values() if fact and unit in fact.units %}
        {% do of_facts.append(fact.dimensions | list) %}
    {% endfor %}
    {% set known = of_facts | sum(start=of_units) | unique(true) | list %}
    {% set tables_are_sound = none not in project.assignments and none not in project.facts.values() %}

    {% set slicings = {} %}
    {% for written in entry.dimensions %}
        {% set parts = [] %}
        {% for name in written %}
            {% set name = project.dimensions.get(name | lower, name) %}
            {% do parts.append({'name': name, 'kind': 'assignment' if name in of_units else 'fact'}) %}
        {% endfor %}
        {% set names = parts | map(attribute='name') | list %}
        {% set unknown = names | reject('in', known) | list %}
        {% set fault = not unknown and names | length > 1 and bucketwise.compound_fault(names, of_units, of_facts) %}
        {% if not unknown and not fault %}
            {% do slicings.update({names | join(', '): {'name': names | join(', '), 'parts': parts}}) %}
        {% elif tables_are_sound and (is_own or fault and not fault.is_lacking) %}
            {% for name in unknown %}
                {% do bucketwise.refuse_unknown(at, 'dimension', name, known, entry.name) %}
            {% endfor %}
            {% do bucketwise.add_problem(at, 'in [' ~ names | join(', ') ~ '], ' ~ fault.message, entry.name) if fault %}
        {% endif %}
    {% endfor %}
    {{ return(slicings.values() | list) }}
{% endmacro %}


{% macro compound_fault(names, of_units, of_facts) %}
    {% set of_rows = names | reject('in', of_units) | list %}
    {% if names | unique | list != names %}
        {{ return({'message': 'a dimension comes twice. Keep one.'}) }}
    {% elif of_rows and names.index(of_rows[-1]) - names.index(of_rows[0]) >= of_rows | length %}
        {{ return({'message': 'the fact dimensions (' ~ of_rows | join(', ') ~ ') must be next to each other. Reorder them.'}) }}
    {% elif of_rows and not of_facts | map('select', 'in', of_rows) | map('list') | map('length') | select('eq', of_rows | length) | list %}
        {{ return({'message': 'no one fact has all of ' ~ of_rows | join(', ') ~ '. Cross dimensions of the same fact.', 'is_lacking': true}) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}
