-- depends_on: {{ bucketwise.own_ref('ab_columns') }}
{% do bucketwise.table_relations() %}
{{ bucketwise.stored_rows(bucketwise.record_columns(), [bucketwise.table_days(bucketwise.current_run())] if bucketwise.work() else []) }}
