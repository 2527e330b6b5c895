{# Stages: the alerts that this tick's `findings` have `raised` and `resolved`. #}
{% macro alert_changes(tick, stages) %}
    {% set settings = bucketwise.monitor_settings() %}
    {% set harm = 'kind, metric, variant' %}
    {% set siblings = 'partition by ' ~ harm ~ ', period, slicing' %}
    {% set row = harm ~ ', dimension, dimension_value' %}
    {% call bucketwise.stage(stages, 'history') %}
        {%- if tick.previous %}
        select * from {{ this.render() }} where experiment = {{ bucketwise.text(tick.name) }} and entry in ('raised', 'resolved')
        {%- else %}
        {{ bucketwise.literal_rows(bucketwise.tick_columns(), []) }}
        {%- endif %}
    {% endcall %}

    {% call bucketwise.stage(stages, 'alerts') %}
        select alert_id, {{ row }}, excess as raised_excess, ends_at as raised_on, resolved_on
        from history
        left join (select alert_id, ends_at as resolved_on from history where entry = 'resolved') as resolutions using (alert_id)
        where entry = 'raised'
    {% endcall %}

    {# The rows that a resolved alert was raised on must not raise another. #}
    {% call bucketwise.stage(stages, 'standing', is_reused=true) %}
        select
            *,
            is_shown and (calm_on is null or (
                calm_on < {{ tick.ends_at }} and (is_recent or starts_at >= calm_on - {{ settings.spans[0] * settings.hour }})
            )) as is_news,
            sum(row_count) over ({{ siblings }}) - row_count as rest_count,
            sum(row_count * beyond) over ({{ siblings }}) - row_count * beyond as rest_beyond
        from findings
        left join (select {{ row }}, alert_id as open_id, raised_excess, raised_on from alerts where resolved_on is null) as open_alerts
            using ({{ row }})
        left join (select {{ harm }}, max(resolved_on) as calm_on from alerts group by {{ harm }}) as calm using ({{ harm }})
    {% endcall %}

    {# Harm that the whole population shows is one alert. A slice adds another only if it stands out from the rest. #}
    {% call bucketwise.stage(stages, 'candidates') %}
        select * from (
            select
                *,
                max(case when slicing = 0 and (is_news or open_id is not null) then 1 else 0 end) over (partition by {{ harm }}) = 1 as is_general
            from standing
        ) as flagged
        where is_news and (
            slicing = 0 or open_id is not null or not is_general
            or z * (1 - rest_beyond / nullif(rest_count * beyond, 0)) > passing_score * sqrt(1 + 1.0 * row_count / nullif(rest_count, 0))
        )
    {% endcall %}

    {# Slicings overlap, so only one places a harm: that of its open alerts, or else the one that shows it best. #}
    {% call bucketwise.stage(stages, 'raised') %}
        select
            *,
            {{ bucketwise.text(tick.name ~ '-' ~ modules.re.sub('[^0-9]', '', bucketwise.iso_time(tick.ends_at)[:16]) ~ '-' ~ tick.number ~ '-') }}
                || cast(row_number() over (order by {{ row }}) as {{ bucketwise.type_of('text') }}) as alert_id
        from (
            select
                *,
                row_number() over (partition by {{ row }} order by z desc, period) as span_rank,
                first_value(slicing) over (partition by {{ harm }}, sign(slicing) order by open_id is null, z desc, slicing) as best_slicing
            from candidates
        ) as ranked
        where open_id is null and span_rank = 1 and slicing = best_slicing
    {% endcall %}

    {# It takes evidence to resolve an alert too: a span with little sign of harm, which rules out half of what was raised. #}
    {% call bucketwise.stage(stages, 'resolved') %}
        select open_id as alert_id
        from standing
        where raised_on < {{ tick.ends_at }}
        group by open_id
        having
            count(case when z < 1.5 and excess + 2 * excess_se < raised_excess / 2 then 1 end) > 0
            and count(case when is_recent and is_shown then 1 end) = 0
    {% endcall %}
{% endmacro %}
