{% set cells = bucketwise.own_ref('ab_cells') %}
{% if execute %}
{{ bucketwise.units(bucketwise.current_run(), cells) }}
{{- bucketwise.in_order('unit_id') }}
{% endif %}
