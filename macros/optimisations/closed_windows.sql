{# Rows after a unit's window has closed are dropped by the join, and not carried on as nulls. #}
{% macro closed_windows(plan, pass) %}
    {% if pass.is_windowed and not bucketwise.dated_facts(plan, pass) and not bucketwise.untimed_facts(plan, pass.facts) %}
        {% do pass.join_conditions.append('fact_rows.happened_at < members.entered_at + ' ~ pass.closes_after) %}
        {{ return(true) }}
    {% endif %}
{% endmacro %}
