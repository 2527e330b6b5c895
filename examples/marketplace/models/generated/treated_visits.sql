-- Each visit, with the factor by which its user's and its seller's variants change each behaviour.

with effects as (

    select planted_effects.*, rollouts.first_date, rollouts.last_date
    from {{ ref('planted_effects') }} as planted_effects
    inner join {{ ref('rollouts') }} as rollouts using (experiment_id, variant)

),

exposures as (

    select visits.session_id, visits.visit_date, visits.platform, assignments.experiment_id, assignments.variant
    from {{ ref('visits') }} as visits
    inner join {{ ref('assignments') }} as assignments using (user_id)

    union all

    select visits.session_id, visits.visit_date, visits.platform, seller_roster.experiment_id, seller_roster.variant
    from {{ ref('visits') }} as visits
    inner join {{ ref('seller_roster') }} as seller_roster using (seller_id)

),

log_factors as (

    select
        session_id,
        behaviour,
        ln(1 + lift * coalesce(power(0.5, {{ dbt.datediff('first_date', 'visit_date', 'day') }} / half_life_days), 1))
            as log_factor
    from exposures
    inner join effects using (experiment_id, variant)
    where visit_date between first_date and last_date and platform = coalesce(only_platform, platform)

),

factors as (

    select
        {%- for behaviour in ['contact', 'favourite', 'ad_click', 'cart', 'purchase', 'amount', 'load_time'] %}
        exp(sum(case when behaviour = '{{ behaviour }}' then log_factor else 0 end)) as {{ behaviour }}_factor,
        {%- endfor %}
        session_id
    from {{ ref('visits') }}
    left join log_factors using (session_id)
    group by session_id

)

select *
from {{ ref('visits') }}
inner join factors using (session_id)
