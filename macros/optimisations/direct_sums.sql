{# Where every sum is additive, rows go straight into buckets, with no total for each unit. #}
{% macro direct_sums(plan, pass) %}
    {% if 'cap_changes' in pass.steps or pass.sums | rejectattr('is_additive') | list %}
        {{ return(false) }}
    {% endif %}
    {% for sum in pass.sums %}
        {% set partial = sum.partials.values() | first %}
        {% set total = 'count({0})' if partial.is_flag else 'sum(cast({0} as {1}))' %}
        {% do sum.update(total=total.format(partial.name, bucketwise.type_of('float'))) %}
    {% endfor %}
    {% do pass.steps.remove('find_changes') %}
    {{ return(true) }}
{% endmacro %}
