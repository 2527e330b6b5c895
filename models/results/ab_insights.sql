with published as (
    {{ bucketwise.published() }}
)

select
    published.experiment,
    insights.variant,
    insights.metric,
    insights.dimension,
    insights.dimension_value,
    {{ bucketwise.date_of_day('insights.day') }} as as_of_date,
    insights.insight,
    insights.value,
    insights.reference_value,
    insights.p_value,
    insights.bucket,
    insights.message as sentence
from published
inner join {{ bucketwise.public_ref('ab_stored_insights') }} as insights
    on published.computation_id = insights.computation_id
