{# Days whose sums are not stored need not be told apart, so their rows are merged as those of one. #}
{% macro merged_history(plan, pass) %}
    {% if not pass.counts_joining and not bucketwise.dated_facts(plan, pass) %}
        {% do pass.update(row_day='greatest(day, ' ~ (pass.from_day - 1) ~ ')') %}
        {% do pass.join_conditions.append('fact_rows.day >= ' ~ pass.from_day) if 'find_changes' not in pass.steps
            and not pass.partials.values() | selectattr('anchor') | list %}
        {{ return(true) }}
    {% endif %}
{% endmacro %}
