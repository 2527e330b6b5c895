-- depends_on: {{ bucketwise.own_ref('ab_units') }}
{% set cells = bucketwise.own_ref('ab_cells') %}
{% if execute %}
{{ bucketwise.segments(bucketwise.current_run(), cells) }}
{% endif %}
