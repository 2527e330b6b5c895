{{ config(bucketwise.table_config('ab_ledger')) }}
{% do bucketwise.table_relations() %}
{% set table_days = bucketwise.own_ref('ab_table_days') %}
{% set run = bucketwise.current_run() if execute else {'ledger': []} %}
{% set queries = bucketwise.ledger_queries(run, table_days) if run.ledger and bucketwise.is_building() else [] %}
{{ bucketwise.stored_rows(bucketwise.ledger_columns(run.ledger), queries) }}
