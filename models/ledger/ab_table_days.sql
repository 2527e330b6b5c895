-- depends_on: {{ bucketwise.own_ref('ab_columns') }}
{% do bucketwise.table_relations() %}
{% if execute %}
{{ bucketwise.query_sql(bucketwise.table_days(bucketwise.current_run())) }}
{% endif %}
