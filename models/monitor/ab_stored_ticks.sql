{{ config(bucketwise.table_config('ab_stored_ticks')) }}
{% do bucketwise.table_relations() %}
{{ bucketwise.stored_rows(bucketwise.tick_columns(), bucketwise.tick_queries() if execute else []) }}
