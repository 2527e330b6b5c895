-- The latest day's linearised buckets, counted into bins that all arms of a metric and slice share.

{% set bins = 24 %}
{% set comparison = 'experiment, metric, dimension, dimension_value' %}

with buckets as (

    select
        {{ comparison }},
        variant,
        numerator,
        denominator,
        avg(numerator) over (partition by {{ comparison }}, variant) as mean_numerator,
        nullif(avg(denominator) over (partition by {{ comparison }}, variant), 0) as mean_denominator
    from {{ ab_buckets }}
    where is_latest and {{ in_batch }}

),

linearised as (

    select
        {{ comparison }},
        variant,
        (mean_numerator + numerator - denominator * mean_numerator / mean_denominator) / mean_denominator as value
    from buckets

),

ranges as (

    select {{ comparison }}, min(value) as low, (max(value) - min(value)) / {{ bins }} as width
    from linearised
    group by {{ comparison }}

),

binned as (

    select {{ comparison }}, variant, low, width, least(floor((value - low) / width), {{ bins - 1 }}) as bin
    from linearised
    inner join ranges using ({{ comparison }})
    -- Also false of NaN, which some warehouses sort above every number.
    where value is not null and width between 1e-300 and 1e300

)

select
    {{ comparison }},
    variant,
    {% for bin in range(bins) %}
    count(case when bin = {{ bin }} then 1 end) as bin_{{ bin }},
    {% endfor %}
    min(low) as low,
    min(width) as width
from binned
group by {{ comparison }}, variant
