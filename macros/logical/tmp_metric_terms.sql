{# A metric's terms. A quantile reads its rows as a term would. #}
{% macro metric_terms(metric) %}
    {% if metric.quantile %}
        {{ return([{'sum': [metric.quantile.of], 'window': metric.quantile.window,
            'groupby': [], 'threshold': none, 'after': none, 'within': none, 'cap': none}]) }}
    {% endif %}
    {{ return([metric.numerator, metric.denominator] | select | list) }}
{% endmacro %}


