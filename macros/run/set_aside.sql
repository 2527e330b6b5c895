{# A post-hook of ab_coverage. Now that the rows have been counted, it takes two kinds of experiment out
   of the run: those that are current, and those whose stored results came from rows that are gone. #}
{% macro set_aside_experiments() %}
    {% set run = bucketwise.is_building() and bucketwise.work() and bucketwise.current_run() %}
    {% set kept = run and bucketwise.loss_reasons(run) %}
    {% set ids = run and kept | map('first') | list + bucketwise.current_computations(run) %}
    {% if ids %}
        {% set schedule = bucketwise.schedule() %}
        {% do schedule.update(pending=schedule.pending | rejectattr('computation_id', 'in', ids) | list) %}
        {% set reason -%}
            case computation_id when -1 then ''
            {%- for computation_id, reason in kept %}
            when {{ computation_id }} then {{ bucketwise.text(reason) }}
            {%- endfor %} end
        {%- endset %}
        update {{ bucketwise.own_relation('ab_plan') }}
        set action = case when {{ reason }} is null then 'current' else 'kept' end, kept_because = {{ reason }}
        where computation_id in ({{ ids | join(', ') }})
    {% endif %}
{% endmacro %}
