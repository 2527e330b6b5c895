{# A unit's entries into experiments cut its time into stretches. Rows of one stretch and day count
   for the same experiments, so they are merged once and then joined to each.

   These passes serve the most rows, so terms that need each unit's running total keep apart. #}
{% macro merged_stretches_lane(plan, term) %}
    {% if term.groupby or term.is_pre_period %}
        {{ return(none) }}
    {% elif term.threshold and bucketwise.crossing_row(term) != 1 %}
        {{ return('thresholds') }}
    {% endif %}
    {% set is_running = term.cap or term.beside_cap or not (term.how.is_additive or term.threshold) %}
    {{ return('running totals' if is_running else 'sums') }}
{% endmacro %}


{% macro merged_stretches(plan, pass) %}
    {{ return(bucketwise.before_join(pass, 'merge_stretches')) }}
{% endmacro %}


{% macro merge_stretches(plan, pass, stages) %}
    {% call bucketwise.stage(stages, 'stretches') %}
        select
            unit_id, cell, entered_at as begins_at,
            lead(entered_at, 1, {{ bucketwise.midnight(plan.last_day + 1) }})
                over (partition by unit_id order by entered_at) as ends_at
        from {{ plan.relations.units }} as units
        where {{ (['is_counted', 'computation_id in (' ~ pass.readers | join(', ') ~ ')'] + pass.member_filters) | join(' and ') }}
    {% endcall %}
    {% set join -%}
        inner join stretches
            on fact_rows.unit_id = stretches.unit_id and happened_at >= begins_at and happened_at < ends_at
    {%- endset %}
    {% do bucketwise.merge_rows(pass, stages, ['day', 'cell'], bucketwise.ends_inside_days(plan, pass), join) %}
{% endmacro %}
