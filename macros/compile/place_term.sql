{# Terms share a pass when the same rows, grouped the same way, serve them all. Returns the term's column.
   With `rows_of`, some of the term's observations, the column counts their rows instead. #}
{% macro place_term(state, scope, term, ids, rows_of=none) %}
    {% set definitions = bucketwise.definitions() %}
    {% set valued = [] %}
    {% for name in term.sum if definitions.observations[name].value is not none %}
        {% do valued.append(name) %}
    {% endfor %}
    {% set facts = bucketwise.term_facts(term) %}
    {% set has_untimed = bucketwise.timed_facts(facts) | length < facts | length %}

    {# Counted rows never take a key back: its nth row takes it over the threshold for good. Presence is n = 1. #}
    {% set limit = term.threshold %}
    {% set nth = (limit.value | round(0, 'ceil') if limit.inclusive else limit.value // 1 + 1) | int
        if limit and not valued and not term.cap else 0 %}
    {% set is_presence = nth == 1 %}
    {% set needs_each_row = has_untimed or term.after is not none or scope.get('kind') == 'quantile' %}
    {% set shape = {
        'kind': 'sums',
        'is_pre': false,
        'facts': facts,
        'has_untimed': has_untimed,
        'groupby': term.groupby,
        'is_windowed': term.window is not none,
        'merge': none if needs_each_row
            else 'period' if scope.get('is_pre')
            else none if scope.closes_after
            else 'nth' if nth > 1 and term.sum | length == 1
            else 'stretch' if not term.groupby
            else 'day' if is_presence
            else none,
    } %}
    {% do shape.update(scope) %}
    {% if shape.merge == 'nth' %}
        {% do shape.update({'merge': 'stretch', 'groupby': []} if rows_of else {'of': term.sum}) %}
    {% endif %}
    {# Stretches serve the most rows, so there the terms that need each unit's running total keep apart from the rest. #}
    {% if shape.merge == 'stretch' and not is_presence %}
        {% do shape.update(running='cap') if term.cap %}
        {% do shape.update(running='threshold') if limit and not rows_of %}
    {% endif %}

    {% set sum = {
        'observations': rows_of or term.sum, 'valued': valued, 'window': term.window, 'after': term.after, 'within': term.within,
        'threshold': term.threshold, 'cap': term.cap, 'nth': nth,
    } %}
    {% do sum.update(valued=[], threshold=none, cap=none, nth=0) if rows_of and not is_presence %}
    {{ return(bucketwise.place(state, shape, sum, ids)) }}
{% endmacro %}


{% macro place(state, shape, sum, ids) %}
    {% set shape_key = shape | string %}
    {% set key = shape_key ~ sum %}
    {% if key not in state.placed %}
        {% if shape_key not in state.open or state.open[shape_key].sums | length == state.width %}
            {% do state.passes.append(dict(shape, block=state.passes | length, sums=[], ids=[])) %}
            {% do state.open.update({shape_key: state.passes[-1]}) %}
        {% endif %}
        {% set pass = state.open[shape_key] %}
        {% do state.placed.update({key: pass.block * state.width + pass.sums | length}) %}
        {% do pass.sums.append(dict(sum, name='sum_' ~ pass.sums | length, ids=[])) %}
    {% endif %}
    {% set pass = state.passes[state.placed[key] // state.width] %}
    {% for known_ids in [pass.ids, pass.sums[state.placed[key] % state.width].ids] %}
        {% do known_ids.extend(ids | reject('in', known_ids) | list) %}
    {% endfor %}
    {{ return(state.placed[key]) }}
{% endmacro %}
