{# Stages: the `cells` and `units` of the daily run, as they stand now; `members`, each counted until the window that it
   `leaves_in`; and the `spans` to test, of which there are none during the warm-up. `look` counts the windows
   since its end. #}
{% macro monitored_units(tick, stages) %}
    {% set plan, settings = tick.plan, bucketwise.monitor_settings() %}
    {% call bucketwise.stage(stages, 'arms') %}
        {{ bucketwise.arm_rows(plan) }}
    {% endcall %}

    {% call bucketwise.stage(stages, 'assigned', is_reused=true) %}{{ tick.assignment_rows }}{% endcall %}

    {% call bucketwise.stage(stages, 'cells', is_reused=true) %}
        {{ bucketwise.cells(plan, 'select * from assigned') }}
    {% endcall %}

    {% call bucketwise.stage(stages, 'units') %}
        {{ bucketwise.units(plan, 'select * from assigned', 'cells') }}
    {% endcall %}

    {% call bucketwise.stage(stages, 'second_variants') %}
        select units.unit_id, min(coalesce(assigned.assigned_at, cells.starts_at)) as seen_at
        from assigned
        inner join units on assigned.unit_id = units.unit_id
        inner join cells on units.cell = cells.cell
        where
            units.has_many_variants and assigned.experiment_key = cells.experiment_key and assigned.variant <> cells.variant
            and coalesce(assigned.assigned_at, cells.starts_at) >= cells.enrol_from
        group by units.unit_id
    {% endcall %}

    {% call bucketwise.stage(stages, 'members', is_reused=true) %}
        select
            unit_id, cell, arm, bucket, entered_at, is_counted,
            coalesce({{ bucketwise.window_of('seen_at - ' ~ settings.forgets) }}, {{ tick.ends_at // settings.window + 1 }}) as leaves_in
        from units
        inner join cells using (cell)
        left join second_variants using (unit_id)
        where arm >= 0
    {% endcall %}

    {% call bucketwise.stage(stages, 'clock') %}
        select greatest({{ bucketwise.window_of('min(entered_at)') }} * {{ settings.window }}, {{ tick.experiment.start }}) as began_at
        from members
        having count(*) > 0
    {% endcall %}

    {% call bucketwise.stage(stages, 'spans') %}
        select
            -hours as period,
            hours = {{ settings.spans[0] }} as is_recent,
            greatest({{ tick.ends_at }} - hours * {{ settings.hour }}, began_at) as starts_at,
            {{ bucketwise.window_of((tick.ends_at - settings.warm_up) ~ ' - began_at') }} as look
        from clock
        cross join ({{ bucketwise.literal_rows({'hours': 'integer'}, settings.spans | batch(1) | list if tick.is_running else []) }}) as lengths
        where
            began_at <= {{ tick.ends_at - settings.warm_up }}
            and (hours = {{ settings.spans[0] }} or began_at < {{ tick.ends_at - settings.spans[0] * settings.hour }})
    {% endcall %}
{% endmacro %}
