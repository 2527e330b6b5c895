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

    {% set layouts = {} %}
    {% for unit, name in bucketwise.placing_order(users) %}
        {% set metric, ids = metrics[name], users[(unit, name)] %}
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
            {% set pre_ids = ids | select('in', adjusted_ids) | list if bucketwise.timed_facts(metric.facts) else [] %}
            {% for side in ['numerator', 'denominator'] %}
                {% set term = metric[side] %}
                {% do layout.update({side: bucketwise.place_term(state, scope, term, ids) if term else layout.units}) %}
                {% do layout.update({'pre_' ~ side: bucketwise.place_term(state, dict(scope, is_pre=true), dict(term, window=none), pre_ids)
                    if term else layout.units}) if pre_ids %}
                {# One observation that matches nothing would hide in a sum of several. #}
                {% for addend in (term.sum if term and term.sum[1:] else []) %}
                    {% do layout.setdefault('addends', []).append([addend, bucketwise.place_term(state, scope, term, ids, rows_of=[addend])]) %}
                {% endfor %}
            {% endfor %}
            {% do layout.update(rows=bucketwise.place_term(state, scope, metric.numerator, ids, rows_of=metric.numerator.sum)) %}
        {% endif %}
    {% endfor %}
    {{ return({'passes': state.passes, 'layouts': layouts}) }}
{% endmacro %}


{# The keys of `users`. Metrics of one observation stay together, so that it is read in one pass, and observations
   go in order of who uses them, so that an experiment's sums share few passes. #}
{% macro placing_order(users) %}
    {% set metrics = bucketwise.definitions().metrics %}
    {% set readers, ranked = {}, [] %}
    {% for (unit, name), ids in users.items() %}
        {% set observations = bucketwise.metric_terms(metrics[name])[:1] | map(attribute='sum') | list %}
        {% set known_ids = readers.setdefault((unit, observations | string), []) %}
        {% do known_ids.extend(ids | reject('in', known_ids) | list) %}
        {% do known_ids.sort() %}
        {% do ranked.append([known_ids, observations, (unit, name)]) %}
    {% endfor %}
    {{ return(ranked | sort | map('last') | list) }}
{% endmacro %}


{% macro timed_facts(names) %}
    {{ return(bucketwise.definitions().facts.values() | selectattr('timestamp') | selectattr('name', 'in', names) | list) }}
{% endmacro %}


{# The columns sum_0 and on of ab_bucket_sums. Part of the stored format. #}
{% macro block_width() %}{{ return(48) }}{% endmacro %}
