{# The statements that make these changes, such as `add column NAME TYPE`, to a table. #}
{% macro alter_table(relation, changes) %}
    {{ return(bucketwise.dialect('alter_table')(relation, changes)) }}
{% endmacro %}

{% macro default__ab_alter_table(relation, changes) %}
    {% set statements = [] %}
    {% for change in changes %}
        {% do statements.append('alter table ' ~ relation ~ ' ' ~ change) %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}

{# One statement, since BigQuery limits how often a table may be altered. #}
{% macro bigquery__ab_alter_table(relation, changes) %}
    {{ return(['alter table ' ~ relation ~ ' ' ~ changes | join(', ')]) }}
{% endmacro %}
