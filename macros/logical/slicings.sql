{# The ways an experiment is sliced, the whole population first:
   [{computation_id, unit, index, name, pattern, fact_dimensions, facts}].

   A slicing with `fact_dimensions` splits the rows of its `facts`, and any other splits units.
   `pattern` is its position in `patterns`, the distinct lists of dimensions, which this adds to. #}
{% macro experiment_slicings(experiment, patterns) %}
    {% set metrics = bucketwise.definitions().metrics %}
    {% set slicings = [] %}
    {% for slicing in [{'name': 'all', 'parts': []}] + experiment.slicings %}
        {% set of_facts = slicing.parts | selectattr('kind', 'eq', 'fact') | map(attribute='name') | list %}
        {% set facts = [] %}
        {% for use in experiment.metrics if of_facts and set(of_facts).issubset(metrics[use.metric].dimensions) %}
            {% do facts.extend(metrics[use.metric].facts) %}
        {% endfor %}
        {% do patterns.append(slicing.parts) if slicing.parts not in patterns %}
        {% do slicings.append({
            'computation_id': experiment.computation_id,
            'unit': experiment.unit,
            'index': loop.index0,
            'name': slicing.name,
            'pattern': patterns.index(slicing.parts),
            'fact_dimensions': of_facts,
            'facts': facts | unique(true) | list,
        }) %}
    {% endfor %}
    {{ return(slicings) }}
{% endmacro %}
