-- A Parquet file and a view over it. Anything that DuckDB can select from can be a fact.
{{ config(materialized='external', location='target/orders.parquet') }}

with purchases as (

    select
        visits.*,
        round(30 * visits.amount_factor * {{ skewed(draw("'amount'", 'visits.session_id'), 0.3) }}, 2) as amount
    from {{ ref('treated_visits') }} as visits
    inner join {{ ref('events') }} as events on visits.session_id = events.session_id
    where events.event = 'purchase'

)

select user_id, seller_id, category, 'sale' as kind, amount, {{ seconds_into_visit(600) }} as occurred_at
from purchases

union all

select user_id, seller_id, category, 'refund', amount, {{ seconds_into_visit(2 * 86400) }}
from purchases
where {{ draw("'refund'", 'session_id') }} < 0.08

union all

-- The wholesaler in `assignments`.
select 0, null, 'electronics', 'sale', 60000, cast('2026-03-12 09:30:00' as timestamp)
