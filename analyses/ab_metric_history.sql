-- One metric day by day: the cumulative lift and verdict, beside each arm's value on that day alone.
-- dbt show --select ab_metric_history --limit -1 --vars '{experiment: new_ranking, metric: contact_rate}'
select
    results.variant,
    results.as_of_date,
    results.lift,
    results.sequential_low,
    results.sequential_high,
    results.verdict,
    control_day.mean as control_day_mean,
    variant_day.mean as day_mean,
    variant_day.new_units
from {{ bucketwise.own_ref('ab_results') }} as results
{%- for alias, arm in {'control_day': 'control', 'variant_day': 'variant'}.items() %}
left join {{ bucketwise.own_ref('ab_daily') }} as {{ alias }}
    on
        results.experiment = {{ alias }}.experiment
        and results.{{ arm }} = {{ alias }}.variant
        and results.metric = {{ alias }}.metric
        and results.dimension = {{ alias }}.dimension
        and results.as_of_date = {{ alias }}.date
{%- endfor %}
where
    results.experiment = {{ bucketwise.text(var('experiment', 'my_experiment')) }}
    and results.metric = {{ bucketwise.text(var('metric', 'my_metric')) }}
    and results.dimension = 'all'
order by results.variant, results.as_of_date
