{{ config(bucketwise.table_config('ab_observations')) }}
-- depends_on: {{ ref('ab_metrics') }}
{% do bucketwise.table_relations() %}
{% if execute %}
{{ bucketwise.observations(bucketwise.current_run()) }}
{% endif %}
