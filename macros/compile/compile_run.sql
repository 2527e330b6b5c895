{# All that the SQL of a run is made from, as plain data.

   `experiments` are resolved experiments, each with a `computation_id` and the `last_day` to compute.
   `relations` names the tables or CTEs that hold units, segments, slices and observations.
   `tables` are bound, and include those that the experiments read. #}
{% macro compile_run(experiments, relations, tables) %}
    {% set definitions = bucketwise.definitions() %}
    {% set run = {'relations': relations, 'experiments': [], 'fact_days': {}, 'slicings': [], 'patterns': []} %}

    {% for experiment in experiments %}
        {% set last_midnight = bucketwise.midnight(experiment.last_day + 1) %}
        {% set metrics = [] %}
        {% for use in experiment.metrics %}
            {% do metrics.append(definitions.metrics[use.metric]) %}
        {% endfor %}
        {% set first_day = bucketwise.day_of(experiment.start) %}
        {% set planned = dict(experiment,
            first_day=first_day,
            enrol_day=bucketwise.day_of(experiment.enrol_from),
            read_from_day=bucketwise.days_read(experiment).fact[0],
            counted_until=[experiment.until or last_midnight, last_midnight] | min,
            facts=metrics | sum(attribute='facts', start=[]) | unique(case_sensitive=true) | list,
        ) %}
        {% do run.experiments.append(planned) %}
        {% for fact in planned.facts %}
            {% do run.fact_days.setdefault(fact, []).append([planned.read_from_day, planned.last_day]) %}
        {% endfor %}
        {% do run.slicings.extend(bucketwise.experiment_slicings(planned, metrics, run.patterns)) %}
    {% endfor %}

    {% set units = run.experiments | map(attribute='unit') | unique(case_sensitive=true) | list %}
    {% set assignments = tables | selectattr('kind', 'eq', 'assignment') | selectattr('unit', 'in', units) | list %}
    {% set facts = tables | selectattr('kind', 'eq', 'fact') | selectattr('name', 'in', run.fact_days) | list %}
    {% do run.update(units=units, assignments=assignments, facts=facts) %}

    {% set id_kinds = [] %}
    {% for table in assignments + facts %}
        {% for unit, id in (table.get('units') or {table.get('unit'): table.get('unit_id')}).items() if unit in units %}
            {% do id_kinds.append(table.kinds[id]) %}
        {% endfor %}
    {% endfor %}
    {% do run.update(id_kind='text' if id_kinds | reject('eq', 'integer') | list else 'integer') %}

    {% set days = run.experiments | map(attribute='read_from_day') | list + run.experiments | map(attribute='enrol_day') | list
        + run.experiments | map(attribute='last_day') | list or [0] %}
    {% do run.update(first_day=days | min, last_day=days | max) %}
    {% do run.update(offsets=bucketwise.midnight_offsets(run.first_day, run.last_day)) %}
    {% do run.update(bucketwise.lay_out(run)) %}
    {{ return(run) }}
{% endmacro %}


{# The ways an experiment is sliced, the whole population first.

   Units are summed once for each facet, by the cross of that facet's slicings, and the sums then rolled up.
   Small facets keep that cross small. A slicing that splits rows is a facet of its own.
   `patterns` collects the distinct lists of parts, which experiments share. #}
{% macro experiment_slicings(experiment, metrics, patterns) %}
    {% set slicings_per_facet = 2 %}
    {% set slicings, by_unit, by_row = [], [], [] %}
    {% for slicing in [{'name': 'all', 'parts': []}] + experiment.slicings %}
        {% set fact_dimensions = slicing.parts | selectattr('kind', 'eq', 'fact') | map(attribute='name') | list %}
        {% set facts = [] %}
        {% for metric in metrics if fact_dimensions and not fact_dimensions | reject('in', metric.dimensions) | list %}
            {% do facts.extend(metric.facts) %}
        {% endfor %}
        {% do patterns.append(slicing.parts) if slicing.parts not in patterns %}
        {% do slicings.append({
            'computation_id': experiment.computation_id,
            'unit': experiment.unit,
            'index': loop.index0,
            'name': slicing.name,
            'pattern': patterns.index(slicing.parts),
            'fact_dimensions': fact_dimensions,
            'facts': facts | unique(case_sensitive=true) | list,
            'facet': bucketwise.facet_limit() - 1 - by_row | length if fact_dimensions else by_unit | length // slicings_per_facet,
            'place': 64 ** (by_unit | length % slicings_per_facet),
        }) %}
        {% do (by_row if fact_dimensions else by_unit).append(slicing) if slicing.parts %}
    {% endfor %}
    {{ return(slicings) }}
{% endmacro %}


{% macro facet_limit() %}{{ return(32) }}{% endmacro %}

{# Past this many values of a dimension, the rest are '(other)'. #}
{% macro slice_limit() %}{{ return(50) }}{% endmacro %}
