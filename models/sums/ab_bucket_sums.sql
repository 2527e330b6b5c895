{{ config(bucketwise.table_config('ab_bucket_sums')) }}
-- depends_on: {{ bucketwise.own_ref('ab_slices') }}, {{ bucketwise.own_ref('ab_segments') }}
-- depends_on: {{ bucketwise.own_ref('ab_units') }}, {{ bucketwise.own_ref('ab_observations') }}
{% set columns = dict.fromkeys(['computation_id', 'slice', 'arm', 'day', 'bucket', 'block'], 'integer') %}
{%- for position in range(bucketwise.block_width()) %}
    {%- do columns.update({'sum_' ~ position: 'float'}) %}
{%- endfor %}
({{ bucketwise.literal_rows(columns, []) }})
{%- for select in (bucketwise.bucket_sums(bucketwise.current_run()) if execute else []) %}
{{- bucketwise.part_separator() }}({{ select }})
{%- endfor %}
