{# Where all the ids of a kind are integers, they match just as their text would, and far faster. #}
{% macro integer_ids(plan) %}
    {% do plan.update(compares_integers=true) %}
{% endmacro %}
