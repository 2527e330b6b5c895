-- Welch's test of a numerator/denominator metric, redone from its buckets, beside the published figures.
-- It is the test before CUPED, so `t_stat` is the published one only where `variance_reduction` is NULL.
-- dbt show --select ab_recheck_from_buckets --vars '{experiment: new_ranking, metric: contact_rate}'
{%- set wanted %}
    experiment = {{ bucketwise.text(var('experiment', 'my_experiment')) }}
    and metric = {{ bucketwise.text(var('metric', 'my_metric')) }}
    and dimension = 'all' and is_latest
{%- endset %}
with buckets as (
    select
        variant,
        numerator,
        denominator,
        avg(numerator) over (partition by variant) / nullif(avg(denominator) over (partition by variant), 0) as ratio,
        nullif(avg(denominator) over (partition by variant), 0) as mean_denominator
    from {{ bucketwise.own_ref('ab_buckets') }}
    -- Empty buckets add no degrees of freedom.
    where {{ wanted }} and (numerator <> 0 or denominator <> 0)
),

linearised as (
    select variant, ratio + (numerator - ratio * denominator) / mean_denominator as value
    from buckets
),

arms as (
    select variant, avg(value) as mean, var_samp(value) / count(*) as variance
    from linearised
    group by variant
),

published as (
    select *
    from {{ bucketwise.own_ref('ab_results') }}
    where {{ wanted }} and metric_kind = 'ratio'
)

select
    published.variant,
    treated.mean - control.mean as diff,
    sqrt(treated.variance + control.variance) as diff_se,
    (treated.mean - control.mean) / nullif(sqrt(treated.variance + control.variance), 0) as t_stat,
    published.raw_diff as published_raw_diff,
    published.raw_diff_se as published_raw_diff_se,
    published.variance_reduction
from published
inner join arms as treated on published.variant = treated.variant
inner join arms as control on published.control = control.variant
order by published.variant
