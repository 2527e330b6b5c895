{# Shares the run's metrics out into passes. A pass is one query over the observations. It serves every experiment
   that needs it, and fills one block of ab_bucket_sums: up to `block_width` sums, each in a column.

   Returns {passes, layouts}; a layout says which columns make one metric for one kind of unit. #}
{% macro lay_out(run) %}
    {% set metrics = bucketwise.definitions().metrics %}
    {% set users = {} %}
    {% for experiment in run.experiments %}
        {% for use in experiment.metrics %}
            {% do users.setdefault((experiment.unit, use.metric), []).append(experiment.computation_id) %}
        {% endfor %}
    {% endfor %}
    {% set all_ids = run.experiments | map(attribute='computation_id') | list %}
    {% set adjusted_ids = run.experiments | selectattr('pre_period') | map(attribute='computation_id') | list %}
    {% set entries = {'kind': 'units', 'closes_after': 0, 'block': 0, 'sums': [], 'ids': all_ids} %}
    {% set state = {'passes': [entries] if all_ids else [], 'open': {}, 'placed': {}, 'width': bucketwise.block_width()} %}

    {# In order of their users, so that an experiment's sums share few passes. #}
    {% set layouts = {} %}
    {% for (unit, name), ids in users | dictsort(by='value') %}
        {% set metric = metrics[name] %}
        {% set layout = layouts.setdefault((unit, name), {}) %}
        {% set scope = {'unit': unit, 'closes_after': metric.closes_after} %}
        {% if metric.kind != 'formula' %}
            {% do layout.update(units=bucketwise.place(state, {'kind': 'units', 'closes_after': metric.closes_after}, {}, ids)
                if metric.closes_after else 0) %}
        {% endif %}
        {% if metric.kind == 'quantile' %}
            {% set term = bucketwise.metric_terms(metric)[0] %}
            {% set column = bucketwise.place_term(state, dict(scope, kind='quantile', q=metric.quantile.q, of=term), term, ids) %}
            {% do layout.update(numerator=column, denominator=column + 1, rows=column + 1) %}
        {% elif metric.kind == 'ratio' %}
            {% set pre_ids = ids | select('in', adjusted_ids) | list if bucketwise.has_timed_fact(metric.facts) else [] %}
            {% for side in ['numerator', 'denominator'] %}
                {% set term = metric[side] %}
                {% do layout.update({side: bucketwise.place_term(state, scope, term, ids) if term else layout.units}) %}
                {% do layout.update({'pre_' ~ side: bucketwise.place_term(state, dict(scope, is_pre=true), dict(term, window=none), pre_ids)
                    if term else layout.units}) if pre_ids %}
            {% endfor %}
            {% do layout.update(rows=bucketwise.place_term(state, scope, metric.numerator, ids, rows_only=true)) %}
        {% endif %}
    {% endfor %}
    {{ return({'passes': state.passes, 'layouts': layouts}) }}
{% endmacro %}


{# Terms share a pass when the same rows, grouped the same way, serve them all. Returns the term's column.
   With `rows_only` the column counts the rows that the term matches. #}
{% macro place_term(state, scope, term, ids, rows_only=false) %}
    {% set definitions = bucketwise.definitions() %}
    {% set valued = [] %}
    {% for name in term.sum if definitions.observations[name].value is not none %}
        {% do valued.append(name) %}
    {% endfor %}
    {% set facts = bucketwise.term_facts(term) %}
    {% set has_untimed = facts | reject('in', definitions.facts.values() | selectattr('timestamp') | map(attribute='name') | list) | list != [] %}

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
        {% do shape.update({'merge': 'stretch', 'groupby': []} if rows_only else {'of': term.sum}) %}
    {% endif %}
    {# Stretches serve the most rows, so there the terms that need each unit's running total keep apart from the rest. #}
    {% if shape.merge == 'stretch' and not is_presence %}
        {% do shape.update(running='cap') if term.cap %}
        {% do shape.update(running='threshold') if limit and not rows_only %}
    {% endif %}

    {% set sum = {
        'observations': term.sum, 'valued': valued, 'window': term.window, 'after': term.after, 'within': term.within,
        'threshold': term.threshold, 'cap': term.cap, 'nth': nth,
    } %}
    {% do sum.update(valued=[], threshold=none, cap=none, nth=0) if rows_only and not is_presence %}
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
        {% do pass.sums.append(dict(sum, name='sum_' ~ pass.sums | length)) %}
    {% endif %}
    {% set known_ids = state.passes[state.placed[key] // state.width].ids %}
    {% do known_ids.extend(ids | reject('in', known_ids) | list) %}
    {{ return(state.placed[key]) }}
{% endmacro %}


{# A metric's terms. A quantile reads its rows as a term would. #}
{% macro metric_terms(metric) %}
    {% if metric.quantile %}
        {{ return([{'sum': [metric.quantile.of], 'window': metric.quantile.window,
            'groupby': [], 'threshold': none, 'after': none, 'within': none, 'cap': none}]) }}
    {% endif %}
    {{ return([metric.numerator, metric.denominator] | select | list) }}
{% endmacro %}


{% macro has_timed_fact(names) %}
    {{ return(bucketwise.definitions().facts.values() | selectattr('timestamp') | selectattr('name', 'in', names) | list != []) }}
{% endmacro %}


{# The columns sum_0 and on of ab_bucket_sums. Part of the stored format. #}
{% macro block_width() %}{{ return(48) }}{% endmacro %}
