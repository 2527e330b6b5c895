{{ config(materialized=bucketwise.observations_materialization()) }}
-- depends_on: {{ ref('ab_metrics') }}
{% do bucketwise.table_relations() %}
{% if execute %}
{{ bucketwise.observations(bucketwise.current_run()) }}
{% endif %}
