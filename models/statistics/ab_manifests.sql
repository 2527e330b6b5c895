-- depends_on: {{ bucketwise.own_ref('ab_layout') }}
{% set settings -%}
select computation_id, settings from {{ bucketwise.own_ref('ab_plan') }}
where action = 'compute' and computation_id in {{ bucketwise.pending_ids() }}
{%- endset %}

{%- set slices -%}
select distinct computation_id, slice, dimension, dimension_value from {{ bucketwise.own_ref('ab_slices') }}
where slice <> 0
{%- endset %}

{%- set cells = bucketwise.own_ref('ab_cells') %}
{%- set unknown_variants -%}
select distinct computation_id, variant from {{ cells }}
where arm = -1
{%- endset %}

{{ bucketwise.manifest_rows(settings, slices, unknown_variants, execute and bucketwise.untimed_units(bucketwise.current_run(), cells)) }}
