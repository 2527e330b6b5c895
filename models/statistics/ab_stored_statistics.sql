{{ config(materialized='ab_stored', **bucketwise.table_config('ab_stored_statistics')) }}

select *
from {{ ref('ab_statistics').render() }}
where computation_id in {{ bucketwise.pending_ids() }}
