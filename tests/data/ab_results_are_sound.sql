-- This run's results have one row per key, no gap without a note, and numbers that agree with each other.
{%- set verdicts = bucketwise.glossary().verdict | join("', '") %}
with comparisons as (
    select
        computation_id,
        variant,
        metric,
        dimension,
        dimension_value,
        day,
        count(*) > 1 as is_repeated,
        max(verdict is null or verdict not in ('{{ verdicts }}')) as has_unknown_verdict,
        max(message is null and lift + lift_low + lift_high + p_adjusted is null) as has_unexplained_null,
        max(p_value not between 0 and 1 or p_adjusted not between 0 and 1) as has_impossible_p_value,
        max(lift_low > lift_high or sequential_low > sequential_high) as has_reversed_interval,
        max(verdict in ('better', 'worse') and p_adjusted is null) as has_untested_verdict
    from {{ bucketwise.own_ref('ab_statistics') }}
    where kind = 'result'
    group by computation_id, variant, metric, dimension, dimension_value, day
)

select *
from comparisons
where
    is_repeated
    or has_unknown_verdict
    or has_unexplained_null
    or has_impossible_p_value
    or has_reversed_interval
    or has_untested_verdict
