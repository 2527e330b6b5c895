with draws as (

    select
        n as user_id,
        {{ draw("'platform'", 'n') }} as platform_draw,
        {{ draw("'country'", 'n') }} as country_draw,
        {{ draw("'activity'", 'n') }} as activity_draw,
        {{ draw("'device'", 'n') }} as device_draw
    from ({{ bucketwise.integers(1, 30000) }}) as ids

)

select
    user_id,
    case when platform_draw < 0.35 then 'ios' when platform_draw < 0.75 then 'android' else 'web' end as platform,
    case when country_draw < 0.5 then 'de' when country_draw < 0.8 then 'fr' else 'nl' end as country_code,
    mod(user_id, 500) = 0 as is_employee,
    -- Habits last, which is what CUPED feeds on.
    0.05 + 0.85 * activity_draw * activity_draw as daily_visit_chance,
    {{ skewed('device_draw', 0.15) }} as device_slowness
from draws
