{% set cells = bucketwise.own_ref('ab_cells') %}
{% if execute %}
{{ bucketwise.units(bucketwise.current_run(), cells) }}
{{- bucketwise.current_run().unit_order }}
{% endif %}
