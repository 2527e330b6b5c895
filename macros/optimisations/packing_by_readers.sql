{# Keeps the terms of one observation together, so that it is read in one pass, and puts observations
   in order of who reads them, so that an experiment's sums share few passes. #}
{% macro packing_by_readers(plan) %}
    {% set readers, ranked = {}, [] %}
    {% for term in plan.terms.values() %}
        {% do readers.setdefault(term.observations | string, set([])).update(term.readers) %}
    {% endfor %}
    {% for term in plan.terms.values() | selectattr('observations') %}
        {% do ranked.append([readers[term.observations | string] | sort, term.observations, loop.index, term.id]) %}
    {% endfor %}
    {% set unit_counts = plan.terms.values() | rejectattr('observations') | map(attribute='id') | list %}
    {% do plan.update(term_order=unit_counts + ranked | sort | map('last') | list) %}
{% endmacro %}
