-- A user is assigned on their first visit during a rollout.

with first_visits as (

    select
        periods.experiment_id,
        visits.user_id,
        min(visits.epoch_second) as epoch_second
    from {{ ref('visits') }} as visits
    cross join {{ ref('rollouts') }} as periods
    where
        periods.unit = 'user'
        and periods.variant = 'control'
        and visits.visit_date between periods.first_date and periods.last_date
    group by periods.experiment_id, visits.user_id

)

select
    users.user_id,
    rollouts.experiment_id,
    rollouts.variant,
    users.platform,
    users.country_code,
    users.is_employee,
    {{ seconds_into_visit(0) }} as assigned_at
from first_visits
inner join {{ ref('users') }} as users on first_visits.user_id = users.user_id
inner join {{ ref('rollouts') }} as rollouts on first_visits.experiment_id = rollouts.experiment_id
where
    {{ is_in_variant('users.user_id') }}
    -- A logging bug loses some of one variant's users, and so breaks the sample ratio.
    and {{ draw("'lost'", 'users.user_id') }} >= rollouts.lost_share

union all

-- A wholesaler, whose one huge order hides the effect of bundle_offers on revenue.
select 0, 'bundle_offers', 'control', 'web', 'de', false, cast('2026-03-12 09:00:00' as timestamp)
