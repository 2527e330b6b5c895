-- depends_on: {{ bucketwise.own_ref('ab_slices') }}, {{ bucketwise.own_ref('ab_segments') }}, {{ bucketwise.own_ref('ab_units') }}
{% set coverage = bucketwise.own_ref('ab_coverage') %}
{% set columns = {'computation_id': 'integer', 'subject': 'text', 'day': 'integer', 'fingerprint': 'integer'} %}
{% set queries = [{'stages': [], 'select': bucketwise.fingerprint_rows(bucketwise.current_run(), coverage, columns)}] if bucketwise.work() else [] %}
{{ bucketwise.stored_rows(columns, queries) }}
