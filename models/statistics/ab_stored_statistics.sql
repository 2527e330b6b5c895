{{ config(materialized='ab_stored', **bucketwise.table_config('ab_stored_statistics')) }}

select *
from {{ bucketwise.own_ref('ab_statistics') }}
where computation_id in {{ bucketwise.pending_ids() }}
