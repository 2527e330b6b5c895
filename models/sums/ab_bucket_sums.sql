{{ config(bucketwise.table_config('ab_bucket_sums')) }}
-- depends_on: {{ bucketwise.own_ref('ab_fingerprints') }}, {{ bucketwise.own_ref('ab_slices') }}, {{ bucketwise.own_ref('ab_segments') }}
-- depends_on: {{ bucketwise.own_ref('ab_units') }}, {{ bucketwise.own_ref('ab_fact_rows') }}
{% set queries = bucketwise.new_sum_queries(bucketwise.current_run()) if execute else [] %}
{{ bucketwise.stored_rows(bucketwise.bucket_sum_columns(), queries) }}
