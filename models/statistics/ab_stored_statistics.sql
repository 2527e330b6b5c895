{{ config(materialized='ab_stored') }}

select *
from {{ ref('ab_statistics').render() }}
where computation_id in {{ bucketwise.pending_ids() }}
