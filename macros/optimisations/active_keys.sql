{# Only a key with a new row can change. Most keys, such as sessions, never get one again. #}
{% macro active_keys(plan, pass) %}
    {% if pass.counts_joining or 'cap_changes' in pass.steps or not pass.groupby or 'ab_date' in pass.groupby %}
        {{ return(false) }}
    {% endif %}
    {% for key in bucketwise.key_sql(pass).values() %}
        {% do pass.row_filters.update({key: '{0} in (select {0} from {1})'.format(key, bucketwise.recent_rows(plan, pass))}) %}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}
