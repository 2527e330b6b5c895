-- The latest results of every experiment on the whole population: primary metrics, then guardrails, then the rest.
select
    results.experiment,
    experiments.decision,
    results.variant,
    results.role,
    results.metric,
    results.control_mean,
    results.mean,
    results.lift,
    results.sequential_low,
    results.sequential_high,
    results.verdict,
    glossary.advice,
    results.note
from {{ bucketwise.own_ref('ab_results') }} as results
inner join {{ bucketwise.own_ref('ab_experiments') }} as experiments
    on results.experiment = experiments.experiment
inner join {{ bucketwise.own_ref('ab_glossary') }} as glossary
    on glossary.topic = 'verdict' and results.verdict = glossary.name
where results.is_latest and results.dimension = 'all'
order by
    results.experiment,
    results.variant,
    case results.role when 'primary' then 1 when 'guardrail' then 2 else 3 end,
    results.metric
