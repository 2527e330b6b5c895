-- Each experiment is listed once, with a known decision if it has results, and with the units that were bucketed.
with published as (
    {{ bucketwise.published() }}
),

bucketed as (
    select computation_id, sum(sum_0) as units
    from {{ ref('ab_bucket_sums') }}
    where computation_id in (select computation_id from {{ ref('ab_statistics') }}) and block = 0 and slice = 0 and arm >= 0
    group by computation_id
)

select experiments.experiment
from {{ ref('ab_experiments') }} as experiments
left join published
    on experiments.experiment = published.experiment
left join bucketed
    on published.computation_id = bucketed.computation_id
left join {{ ref('ab_glossary') }} as decisions
    on decisions.topic = 'decision' and experiments.decision = decisions.name
group by experiments.experiment
having
    count(*) > 1
    or max(experiments.as_of_date is not null and decisions.name is null)
    or max(experiments.units <> bucketed.units)
