{{ config(bucketwise.table_config('ab_stored_ticks')) }}
{% do bucketwise.table_relations() %}
({{ bucketwise.literal_rows(bucketwise.tick_columns(), []) }})
{%- for tick in (bucketwise.ticks() if execute else []) %}
{{- bucketwise.part_separator() }}({{ bucketwise.tick_rows(tick) }})
{%- endfor %}
