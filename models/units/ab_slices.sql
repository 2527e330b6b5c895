-- depends_on: {{ ref('ab_segments') }}, {{ ref('ab_observations') }}
{% if execute %}
{{ bucketwise.slices(bucketwise.current_run()) }}
{% endif %}
