{# CTEs: `guardrails`, `slices`, and `parts`, whose sums by guardrail, slice, arm and bucket are the ratio x / y
   to test. A quantile's own value rides along in bucket 0. #}
{% macro guardrail_buckets(tick) -%}
{%- set run, rows, parts = tick.run, [], [] %}
{%- if tick.guardrails -%}
{{ bucketwise.period_slices(tick) }},
{%- else -%}
slices as (
    {{ bucketwise.literal_rows({'slice': 'integer', 'period': 'integer', 'slicing': 'integer',
        'dimension': 'text', 'dimension_value': 'text'}, []) }}
),
{%- endif %}
{%- if tick.guardrails | selectattr('numerator') | rejectattr('denominator') | list %}

slice_units as (
    {{ bucketwise.slice_units(tick) | indent(4) }}
),
{%- endif %}

{%- for guardrail in tick.guardrails %}
    {%- set number, layout = loop.index0, run.layouts[(tick.experiment.unit, guardrail.name)] %}
    {%- set worse = 1 if guardrail.direction == 'decrease' else -1 %}
    {%- do rows.append([number, guardrail.name, worse, guardrail.margin, guardrail.kind == 'quantile']) %}
    {%- if guardrail.quantile %}

{{ bucketwise.quantile_parts(run, guardrail, number, worse) }},
        {%- do parts.append((number, 'quantiles_' ~ number, '0, 0, 0, row_count, quantile')) %}
        {%- do parts.append((number, 'beyond_' ~ number, 'bucket, beyond_count, row_count, 0, null')) %}
    {%- else %}
        {%- set sides = {'numerator': 'bucket, amount, 0, row_count, null', 'denominator': 'bucket, 0, amount, 0, null'} %}
        {%- for side, columns in sides.items() if guardrail[side] %}

{{ side }}_{{ number }} as (
    {{ bucketwise.term_amounts(run, guardrail, layout[side]) | indent(4) }}
),
            {%- do parts.append((number, side ~ '_' ~ number, columns)) %}
        {%- endfor %}
        {%- do parts.append((number, 'slice_units where slicing in ' ~ bucketwise.guardrail_slicings(run, guardrail),
            'bucket, 0, unit_count, 0, null')) if not guardrail.denominator %}
    {%- endif %}
{%- endfor %}

guardrails as (
    {{ bucketwise.literal_rows({'guardrail': 'integer', 'metric': 'text', 'worse': 'integer',
        'margin': 'float', 'is_quantile': 'boolean'}, rows) }}
),

parts as (
    {{ bucketwise.literal_rows({'guardrail': 'integer', 'slice': 'integer', 'arm': 'integer', 'bucket': 'integer',
        'x': 'float', 'y': 'float', 'row_count': 'integer', 'quantile': 'float'}, []) }}
    {%- for number, source, columns in parts %}
    union all
    select {{ number }}, slice, arm, {{ columns }} from {{ source }}
    {%- endfor %}
)
{%- endmacro %}


{# One side of a ratio: by key where there is a threshold, then by unit where there is a cap, then by bucket. #}
{% macro term_amounts(run, guardrail, column) -%}
{%- set pass = run.passes[column // bucketwise.block_width()] %}
{%- set plan = bucketwise.plan_sums(dict(pass, merge=none, sums=[pass.sums[column % bucketwise.block_width()]])) %}
{%- set term = plan.sums[0] %}
{%- set matches, keys = [], [] %}
{%- for name in term.observations %}
    {%- do matches.append(bucketwise.column_name(name, 'rows')) %}
{%- endfor %}
{%- for key in pass.groupby %}
    {%- do keys.append('day' if key == 'ab_date' else bucketwise.column_name(key, 'key')) %}
{%- endfor %}
{%- set group = 'period, slicing, slice, arm, period_bucket' ~ (', unit_id' if term.threshold or term.cap else '') -%}
with totals as (
    select
        {{ group }},
        {{ bucketwise.crosses(term, 'coalesce(sum({}), 0)') if term.threshold else 'coalesce(sum(' ~ term.value ~ '), 0)' }} as amount,
        count({{ matches | join(') + count(') }}) as row_count
    from (
        select *{% for measure in plan.measures %}, {{ measure.sql }} as {{ measure.name }}{% endfor %}
        from ({{ bucketwise.sliced_rows(run, guardrail) | indent(8) }}) as sliced
        where coalesce({{ matches | join(', ') }}, 0) = 1{% for key in keys %} and {{ key }} is not null{% endfor %}
    ) as measured
    group by {{ ([group] + keys) | join(', ') }}
)

select
    slice, arm, period_bucket as bucket, row_count,
    {%- if term.cap and term.cap.percentile %}
    least(amount, greatest(coalesce({{ bucketwise.percentile('case when slicing = 0 then nullif(amount, 0) end', term.cap.percentile) }}
        over (partition by period), 1e308), 0)) as
    {%- elif term.cap %}
    least(amount, {{ term.cap.value }}) as
    {%- endif %} amount
{%- if term.cap and keys %}
from (select {{ group }}, sum(amount) as amount, sum(row_count) as row_count from totals group by {{ group }}) as unit_totals
{%- else %}
from totals
{%- endif %}
{%- endmacro %}


{# A quantile is worse than control's by more than the margin just when more of the variant's rows lie beyond that
   bound than control has beyond its own quantile. That is a ratio, so one test serves both kinds of guardrail. #}
{% macro quantile_parts(run, guardrail, number, worse) -%}
{%- set value = bucketwise.column_name(guardrail.quantile.of, 'value') -%}
quantiles_{{ number }} as (
    {{ bucketwise.group_percentile('(select slice, arm, ' ~ value ~ ' as amount from (' ~ bucketwise.sliced_rows(run, guardrail)
        ~ ') as sliced where ' ~ value ~ ' is not null) as amounts', 'slice, arm', guardrail.quantile.q) | indent(4) }}
),

beyond_{{ number }} as (
    select
        slice, arm, bucket,
        count(case when {{ worse }} * ({{ value }} - quantile) > sign(arm) * {{ guardrail.margin }} * abs(quantile) then 1 end) as beyond_count,
        count(*) as row_count
    from ({{ bucketwise.sliced_rows(run, guardrail) | indent(4) }}) as sliced
    inner join (select slice, quantile from quantiles_{{ number }} where arm = 0) as control using (slice)
    where period < 0 and {{ value }} is not null
    group by slice, arm, bucket
)
{%- endmacro %}
