{# The models of a run, in order. ab_plan records how far they have got, and a model does its work only if the one
   before it has. So a subset or a retry can finish a run, but can never publish a mix of two. #}
{% macro steps() %}
    {{ return([
        'ab_plan', 'ab_metrics', 'ab_observations', 'ab_coverage', 'ab_cells', 'ab_units', 'ab_segments', 'ab_slices',
        'ab_bucket_sums', 'ab_layout', 'ab_statistics', 'ab_stored_statistics', 'ab_stored_experiments',
    ]) }}
{% endmacro %}


{% macro has_work() %}
    {% set plan, steps = bucketwise.plan(), bucketwise.steps() %}
    {% set is_next = not bucketwise.is_building() or model.name not in steps or plan.step >= steps.index(model.name) - 1 %}
    {{ return(is_next and plan.pending != []) }}
{% endmacro %}


{# The compiled run, for the model that asks. It is empty if that model has no work. #}
{% macro current_run() %}
    {% set cache = bucketwise.cache() %}
    {% set key = 'run' if bucketwise.has_work() else 'empty_run' %}
    {% if key not in cache %}
        {% set relations = {} %}
        {% for name in ['units', 'segments', 'slices', 'observations'] %}
            {% do relations.update({name: bucketwise.own_relation('ab_' ~ name).render()}) %}
        {% endfor %}
        {% set run = bucketwise.compile_run(bucketwise.plan().pending if key == 'run' else [], relations, bucketwise.plan().tables) %}
        {% do cache.update({key: run}) %}
    {% endif %}
    {{ return(cache[key]) }}
{% endmacro %}


{% macro pending_ids() -%}
    ({{ bucketwise.plan().pending | join(', ', attribute='computation_id') if execute and bucketwise.has_work() else -1 }})
{%- endmacro %}


{# The post-hook of every step. Two steps have more to do, and not in hooks of their own, which would run only after
   the step had been recorded. #}
{% macro finish_step() %}
    {% if not execute or not bucketwise.is_building() %}
        {{ return('') }}
    {% endif %}
    {% set step = bucketwise.steps().index(model.name) %}
    {% set has_work = bucketwise.has_work() %}
    {% do bucketwise.keep_where_days_are_lost() if has_work and model.name == 'ab_coverage' %}
    {% do bucketwise.log_run(has_work) if model.name == bucketwise.steps()[-1] %}
    {% if step and has_work %}
        {% do bucketwise.plan().update(step=step) %}
        update {{ bucketwise.own_relation('ab_plan') }}
        set step = {{ step }}{{ ", action = replace(action, 'compute', 'published')" if model.name == bucketwise.steps()[-1] }}
        where computation_id in {{ bucketwise.pending_ids() }}
    {% endif %}
{% endmacro %}
