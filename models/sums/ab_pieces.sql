-- depends_on: {{ bucketwise.own_ref('ab_bucket_sums') }}
{% set queries = [{'stages': [], 'select': bucketwise.piece_rows(bucketwise.current_run())}] if bucketwise.work() else [] %}
{{ bucketwise.stored_rows(bucketwise.piece_columns(), queries) }}
