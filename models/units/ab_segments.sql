-- depends_on: {{ ref('ab_units') }}
{% set cells = ref('ab_cells').render() %}
{% if execute %}
{{ bucketwise.segments(bucketwise.current_run(), cells) }}
{% endif %}
