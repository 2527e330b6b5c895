-- depends_on: {{ bucketwise.own_ref('ab_segments') }}, {{ bucketwise.own_ref('ab_fact_rows') }}
{% if execute %}
{{ bucketwise.slices(bucketwise.current_run()) }}
{% endif %}
