{# For `first_sightings`, all of a unit's earlier rows come down to when it was last seen. #}
{% macro opening_sightings(plan, pass) %}
    {% if pass.strategy != 'merged_stretches' or not pass.sightings %}
        {{ return(false) }}
    {% endif %}
    {% for sum in pass.sums if bucketwise.crossing_row(sum.term) == 1 %}
        {% do sum.update(has_opening=true) %}
    {% endfor %}
    {% do pass.steps.insert(pass.steps.index('read_rows'), 'find_openings') %}
    {% do pass.update(has_openings=true) %}
    {{ return(true) }}
{% endmacro %}


{# `openings`: for each active unit and sighting, INPUT_seen is the time of its last earlier row. #}
{% macro find_openings(plan, pass, stages) %}
    {% set id = bucketwise.column_name(pass.unit, 'id') %}
    {% call bucketwise.stage(stages, 'openings') %}
        select
            {{ id }} as unit_id
            {%- for input in pass.inputs.values() if input.name in pass.sightings %},
            max(case when {{ input.sql }} > 0 then happened_at end) as {{ input.name }}_seen
            {%- endfor %}
        from {{ plan.relations.observations }}
        where
            fact in {{ bucketwise.fact_numbers(plan, pass.facts) }} and day < {{ pass.from_day }}
            and {{ bucketwise.period_filter(plan, pass) | join(' and ') }}
            and {{ id }} in (select unit_id from active_units)
        group by 1
    {% endcall %}
{% endmacro %}
