-- depends_on: {{ bucketwise.own_ref('ab_metrics') }}
{% do bucketwise.current_run() if execute %}
{{ bucketwise.literal_rows(bucketwise.registry_columns(), bucketwise.registry().additions if execute else []) }}
