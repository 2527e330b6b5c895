{# The models of a run, in order. A model does its work only if the one before it has, in this
   invocation or in one that ab_plan remembers. So a subset or a retry can finish a run, but can
   never publish a mix of two. #}
{% macro steps() %}
    {{ return([
        'ab_plan', 'ab_metrics', 'ab_observations', 'ab_coverage',
        'ab_cells', 'ab_units', 'ab_segments', 'ab_slices',
        'ab_bucket_sums', 'ab_layout', 'ab_manifests',
        'ab_statistics', 'ab_stored_statistics', 'ab_stored_health', 'ab_stored_insights',
        'ab_stored_experiments',
    ]) }}
{% endmacro %}


{# The number of the last step that did its work. #}
{% macro finished_step() %}
    {{ return(bucketwise.cache().get('finished_step', bucketwise.schedule().step)) }}
{% endmacro %}


{# The experiments that the calling model must compute: all that are pending, or none while a step
   before it is missing. #}
{% macro work() %}
    {% set not_due = bucketwise.is_building() and bucketwise.steps()[bucketwise.finished_step() + 2:] %}
    {{ return(bucketwise.schedule().pending if execute and model.name not in (not_due or []) else []) }}
{% endmacro %}


{# Their ids, as a list for SQL's `in`. #}
{% macro pending_ids() -%}
    ({{ bucketwise.work() | join(', ', attribute='computation_id') or -1 }})
{%- endmacro %}


{# That work, compiled once for all the models that have it. #}
{% macro current_run() %}
    {% set experiments, cache = bucketwise.work(), bucketwise.cache() %}
    {% set key = 'run of ' ~ experiments | length %}
    {% if key not in cache %}
        {% set relations = {} %}
        {% for name in ['units', 'segments', 'slices', 'observations'] %}
            {% do relations.update({name: bucketwise.own_relation('ab_' ~ name).render()}) %}
        {% endfor %}
        {% set run = bucketwise.compile_run(experiments, relations, bucketwise.schedule().tables) %}
        {% do cache.update({key: run}) %}
    {% endif %}
    {{ return(cache[key]) }}
{% endmacro %}


{# The last post-hook of each step between the first and the last. It is recorded at once, because a
   run that fails gets no later chance, and `dbt retry` must know where to go on. #}
{% macro finish_step() %}
    {% if bucketwise.is_building() and bucketwise.work() %}
        {% set step = bucketwise.steps().index(model.name) %}
        {% do bucketwise.cache().update(finished_step=step) %}
        update {{ bucketwise.own_relation('ab_plan') }}
        set step = {{ step }}
        where computation_id in {{ bucketwise.pending_ids() }}
    {% endif %}
{% endmacro %}


{# The post-hook of the last step. #}
{% macro finish_run() %}
    {% do bucketwise.log_run() if bucketwise.is_building() %}
    {% if bucketwise.is_building() and bucketwise.work() %}
        update {{ bucketwise.own_relation('ab_plan') }}
        set action = 'published'
        where action = 'compute'
    {% endif %}
{% endmacro %}
