{{ config(bucketwise.table_config('ab_stored_ticks')) }}
{% do bucketwise.table_relations() %}
{{ bucketwise.stored_tick_rows(bucketwise.ticks() if execute else []) }}
