{% set cells = ref('ab_cells').render() %}
{% if execute %}
{{ bucketwise.units(bucketwise.current_run(), cells) }}
{{- bucketwise.in_order('unit_id') }}
{% endif %}
