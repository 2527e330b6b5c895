{# For the views: the stored rows of the experiments that are in the YAML. #}
{% macro visible_ticks() -%}
select * from {{ bucketwise.public_ref('ab_stored_ticks') }}
where experiment in (''{% for name in (bucketwise.definitions().experiments if execute else []) %}, {{ bucketwise.text(name) }}{% endfor %})
{%- endmacro %}


{# What can be alerted on now, as rows. #}
{% macro watched_rows() %}
    {% set definitions = bucketwise.definitions() if execute else {'experiments': {}} %}
    {% set rows = [] %}
    {% for experiment in definitions.experiments.values() if experiment.monitor and (not experiment.until or definitions.now < experiment.until) %}
        {% do rows.append([experiment.name, 'sample_ratio', 'sample_ratio']) %}
        {% for use in experiment.metrics if use.role == 'guardrail' %}
            {% do rows.append([experiment.name, 'harm', use.metric]) %}
        {% endfor %}
    {% endfor %}
    {{ return(bucketwise.literal_rows({'experiment': 'text', 'kind': 'text', 'metric': 'text'}, rows)) }}
{% endmacro %}


{% macro percent_text(sql) -%}
    regexp_replace(cast(round(100 * {{ sql }}, 1) as {{ bucketwise.type_of('text') }}), '[.]0$', '') || '%'
{%- endmacro %}
