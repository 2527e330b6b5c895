{# All that one tick of one experiment adds to ab_stored_ticks. #}
{% macro tick_rows(tick) -%}
{%- set window = bucketwise.monitor_settings().window %}
{%- set place = ['variant', 'metric', 'dimension', 'dimension_value'] -%}
with {{ bucketwise.monitored_units(tick) }},

{{ bucketwise.guardrail_buckets(tick) }},

{{ bucketwise.guardrail_evidence(tick.experiment.alpha) }},

{{ bucketwise.findings(tick) }},

{{ bucketwise.alert_changes(tick) }}

select
    {{ bucketwise.tick_entry(tick, 'tick', given={
        'starts_at': tick.starts_at, 'ends_at': tick.ends_at, 'note': bucketwise.text(tick.hash)}) }}
{%- for metric, reason in tick.unwatched.items() %}
union all
select
    {{ bucketwise.tick_entry(tick, 'unwatched', given={'metric': bucketwise.text(metric), 'note': bucketwise.text(reason)}) }}
{%- endfor %}
union all
select
    {{ bucketwise.tick_entry(tick, 'window', place + ['mean', 'row_count'], {'starts_at': 'period * ' ~ window}) }}
from arm_totals
inner join arms using (arm)
inner join guardrails using (guardrail)
inner join slices using (slice)
where period > 0
union all
select
    {{ bucketwise.tick_entry(tick, 'raised',
        place + ['alert_id', 'kind', 'starts_at', 'mean', 'control_mean', 'margin', 'excess'], {'ends_at': tick.ends_at}) }}
from raised
union all
select
    {{ bucketwise.tick_entry(tick, 'resolved', ['alert_id'], {'ends_at': tick.ends_at}) }}
from resolved
{%- endmacro %}


{# CTEs: the `cells` and `units` of the daily run, as they stand now; `members`, each counted until the window that it
   `leaves_in`; and the `spans` to test, of which there are none during the warm-up. `look` counts the windows
   since its end. #}
{% macro monitored_units(tick) -%}
{%- set run, settings = tick.run, bucketwise.monitor_settings() -%}
arms as (
    {{ bucketwise.arm_rows(run) }}
),

cells as ( -- computed once
    {{ bucketwise.cells(run) | indent(4) }}
),

units as (
    {{ bucketwise.units(run, 'cells') | indent(4) }}
),

second_variants as (
    select units.unit_id, min(coalesce(assigned.assigned_at, cells.starts_at)) as seen_at
    from (
        {{ bucketwise.assignment_rows(run) | indent(8) }}
    ) as assigned
    inner join units on assigned.unit_id = units.unit_id
    inner join cells on units.cell = cells.cell
    where
        units.has_many_variants and assigned.experiment_key = cells.experiment_key and assigned.variant <> cells.variant
        and coalesce(assigned.assigned_at, cells.starts_at) >= cells.enrol_from
    group by units.unit_id
),

members as ( -- computed once
    select
        unit_id, cell, arm, bucket, entered_at, is_counted,
        coalesce({{ bucketwise.window_of('seen_at - ' ~ settings.forgets) }}, {{ tick.ends_at // settings.window + 1 }}) as leaves_in
    from units
    inner join cells using (cell)
    left join second_variants using (unit_id)
    where arm >= 0
),

clock as (
    select greatest({{ bucketwise.window_of('min(entered_at)') }} * {{ settings.window }}, {{ tick.experiment.start }}) as began_at
    from members
    having count(*) > 0
),

spans as (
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
)
{%- endmacro %}
