-- depends_on: {{ bucketwise.own_ref('ab_pieces') }}
{% set metrics = bucketwise.own_ref('ab_metrics') %}
{% if execute %}
{%- set run = bucketwise.current_run() %}
with layouts as (
    {{ bucketwise.layout_rows(run) }}
),

uses as (
    {{ bucketwise.layout_uses(run) }}
),

experiments as (
    {{ bucketwise.experiment_rows(run, ['pre_from']) | indent(4) }}
)

select
    computation_id,
    metric,
    case uses.role when 'p' then 'primary' when 'g' then 'guardrail' when 's' then 'secondary' else 'input' end as role,
    uses.margin,
    metrics.direction,
    metrics.kind,
    metrics.description,
    metrics.formula as words,
    layouts.is_share,
    layouts.is_plain,
    layouts.details,
    layouts.numerator_column,
    layouts.denominator_column,
    layouts.units_column,
    layouts.rows_column,
    case when experiments.pre_from is not null then layouts.pre_numerator_column end as pre_numerator_column,
    case when experiments.pre_from is not null then layouts.pre_denominator_column end as pre_denominator_column
from uses
inner join layouts using (layout)
inner join experiments using (computation_id)
inner join {{ metrics }} as metrics using (metric)
{% endif %}
