-- depends_on: {{ bucketwise.own_ref('ab_ledger') }}
{%- set columns = bucketwise.record_columns() %}
{%- set snapshot %}
select {{ columns | join(', ') }}
from {{ bucketwise.own_ref('ab_table_days') }}
where snapshot > (select coalesce(max(snapshot), 0) from {{ this }})
{%- endset %}
{{ bucketwise.stored_rows(columns, [{'stages': [], 'select': snapshot}] if bucketwise.work() else []) }}
