-- At most one visit a user and day, from 2026-02-23 (day 20507 since 1970) to noon on 2026-03-23.

with user_days as (

    select
        users.*,
        days.n as day,
        users.user_id * 100 + days.n - 20507 as session_id
    from {{ ref('users') }} as users
    cross join ({{ bucketwise.integers(20507, 20535) }}) as days

),

visits as (

    select
        *,
        day * 86400 + cast(floor(85000 * {{ draw("'time'", 'session_id') }}) as {{ bucketwise.type_of('integer') }})
            as epoch_second,
        1 + mod({{ bucketwise.hash32("cast(session_id as " ~ bucketwise.type_of('text') ~ ")") }}, 3000) as seller_id
    from user_days
    where {{ draw("'visit'", 'session_id') }} < daily_visit_chance

)

select
    session_id,
    user_id,
    seller_id,
    platform,
    device_slowness,
    epoch_second,
    case mod(seller_id, 3) when 0 then 'electronics' when 1 then 'fashion' else 'home' end as category,
    {{ bucketwise.date_of_day('day') }} as visit_date
from visits
where epoch_second < 20535.5 * 86400
