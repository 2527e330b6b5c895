{# `sum`: the total of a unit's rows. #}
{% macro aggregate_sum(term, row) %}
    {{ return({
        'partials': {'total': (row.value, 'sum')},
        'finish': 'coalesce({total}, 0)',
        'is_additive': true,
        'can_be_monitored': true,
    }) }}
{% endmacro %}
