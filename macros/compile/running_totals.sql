{# `counted`, and where a threshold or cap needs it, `increments`: what each unit adds to each sum on each day. #}
{% macro increments(run, plan) -%}
{%- set pass = plan.pass %}
{%- set member = bucketwise.member_columns(pass) | join(', ') %}
{%- set key = (bucketwise.member_columns(pass) + bucketwise.pass_keys(pass)) | join(', ') -%}
{{ bucketwise.counted_rows(run, pass, plan.measures) }}
{%- if plan.is_running %},

key_days as (
    select
        {{ key }}, day
        {%- for measure in plan.measures %},
        coalesce(sum(cast({{ measure.name }} as {{ bucketwise.type_of('float') }})), 0) as {{ measure.name }}
        {%- endfor %}
    from counted
    group by {{ key }}, day
),

increments as (
    select
        {{ member }}, day
        {%- for sum in plan.sums %},
        {% if not sum.threshold -%}
        {{ sum.value }}
        {%- elif plan.is_one_day -%}
        {{ bucketwise.crosses(sum, '{}') }}
        {%- else -%}
        {{ bucketwise.crosses(sum, 'sum({}) over so_far') }}
        {#- Counts subtract exactly, which saves a second frame. #}
        - {{ bucketwise.crosses(sum, 'sum({}) over earlier' if sum.valued else '(sum({}) over so_far - {})') }}
        {%- endif %} as {{ sum.name }}
        {%- endfor %}
    from key_days
    {%- if not plan.is_one_day and plan.sums | selectattr('threshold') | list %}
    {{ bucketwise.running_windows(key) | indent(4) }}
    {%- endif %}
)
{%- endif %}
{%- endmacro %}


{# 1 if a key's total is past the sum's threshold, else 0. `total` is the SQL for a total, with {} for the measure.
   Floats leave 0.1 + 0.2 - 0.3 above zero, so a total must clear the threshold by more than its rounding error. #}
{% macro crosses(sum, total) -%}
    case when {{ total.replace('{}', sum.value) }} {{ '>=' if sum.threshold.inclusive else '>' }} {{ sum.threshold.value }}
    {%- if sum.gross %} {{ '-' if sum.threshold.inclusive else '+' }} 1e-13 * {{ total.replace('{}', sum.gross) }}{% endif %}
    {%- if sum.rows %} and {{ total.replace('{}', sum.rows) }} > 0{% endif %} then 1 else 0 end
{%- endmacro %}


{% macro running_windows(partition) -%}
window
    so_far as (partition by {{ partition }} order by day rows between unbounded preceding and current row),
    earlier as (partition by {{ partition }} order by day rows between unbounded preceding and 1 preceding)
{%- endmacro %}


{# `capped_days`: the increments again, with each unit's total held under its cap. #}
{% macro capped_days(run, plan) -%}
{%- set pass = plan.pass %}
{%- set member = bucketwise.member_columns(pass) | join(', ') %}
{%- set has_percentiles = plan.sums | selectattr('cap') | selectattr('cap.percentile') | list %}
{%- if has_percentiles -%}
caps as (
    {%- if pass.slicings %}
    with {{ bucketwise.increments(run, bucketwise.plan_sums(dict(pass, slicings=[]))) | indent(4) }}
    {% endif %}
    {{ bucketwise.percentile_caps(run, plan) | indent(4) }}
),

{% endif -%}
unit_days as (
    {%- if pass.groupby %}
    select
        {{ member }}, day
        {%- for sum in plan.sums %},
        sum({{ sum.name }}) as {{ sum.name }}
        {%- endfor %}
    from increments
    group by {{ member }}, day
    {%- else %}
    select * from increments
    {%- endif %}
),

capped_days as (
    select
        {{ member }}, day
        {%- for sum in plan.sums %},
        {% if sum.cap -%}
        {%- set cap = sum.cap.value or sum.name ~ '_cap' -%}
        {%- if plan.is_one_day -%}
        least({{ sum.name }}, {{ cap }})
        {%- else -%}
        least(sum({{ sum.name }}) over so_far, {{ cap }}) - least(coalesce(sum({{ sum.name }}) over earlier, 0), {{ cap }})
        {%- endif %} as {% endif %}{{ sum.name }}
        {%- endfor %}
    from unit_days
    {%- if has_percentiles %}
    inner join (select distinct segment, computation_id from {{ run.relations.segments }}) as segments using (segment)
    inner join caps using (computation_id)
    {%- endif %}
    {%- if not plan.is_one_day %}
    {{ bucketwise.running_windows(member) | indent(4) }}
    {%- endif %}
)
{%- endmacro %}


{# Each experiment's caps, from its non-zero units in the whole population. A cap is never below zero. #}
{% macro percentile_caps(run, plan) -%}
{%- set sums = plan.sums | selectattr('cap') | selectattr('cap.percentile') | list -%}
select distinct
    computation_id
    {%- for sum in sums %},
    greatest(coalesce(
        {{ bucketwise.percentile('case when abs(' ~ sum.name ~ ') > 1e-13 * ' ~ sum.name ~ '_gross then ' ~ sum.name ~ ' end', sum.cap.percentile) }}
            over (partition by computation_id), 1e308), 0) as {{ sum.name }}_cap
    {%- endfor %}
from (
    select
        segments.computation_id
        {%- for sum in sums %},
        sum(increments.{{ sum.name }}) as {{ sum.name }},
        sum(abs(increments.{{ sum.name }})) as {{ sum.name }}_gross
        {%- endfor %}
    from increments
    inner join (select distinct segment, computation_id from {{ run.relations.segments }} where facet = 0) as segments
        on increments.segment = segments.segment
    group by segments.computation_id, increments.unit_id
) as unit_totals
{%- endmacro %}
