{{ config(bucketwise.table_config('ab_observations')) }}
-- depends_on: {{ bucketwise.own_ref('ab_metrics') }}
{% do bucketwise.table_relations() %}
{% if execute %}
{{ bucketwise.observations(bucketwise.current_run()) }}
{% endif %}
