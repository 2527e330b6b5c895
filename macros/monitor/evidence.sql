{# Stages, from `parts`, `guardrails`, `slices` and `spans`: `arm_totals`, and `evidence` that a variant is worse than the
   margin allows. `excess` is that harm as tested and `beyond` the same in the metric's own terms, both relative. #}
{% macro guardrail_evidence(alpha, stages) %}
    {% call bucketwise.stage(stages, 'buckets') %}
        select
            guardrail, slice, arm, sum(x) as x, sum(y) as y, sum(row_count) as row_count, max(quantile) as quantile,
            sum(sum(x)) over (partition by guardrail, slice, arm) / nullif(sum(sum(y)) over (partition by guardrail, slice, arm), 0) as ratio
        from parts
        group by guardrail, slice, arm, bucket
    {% endcall %}

    {% call bucketwise.stage(stages, 'arm_totals', is_reused=true) %}
        select
            guardrail, slice, arm,
            case when abs(coalesce(max(quantile), max(ratio))) < 1e150 then coalesce(max(quantile), max(ratio)) end as mean,
            max(ratio) as ratio,
            abs(sum(y)) as size,
            sum(row_count) as row_count,
            count(nullif(y, 0)) as bucket_count,
            count(nullif(x, 0)) as nonzero_count,
            sum((x - ratio * y) * (x - ratio * y)) as squares
        from buckets
        group by guardrail, slice, arm
    {% endcall %}

    {% call bucketwise.stage(stages, 'compared') %}
        select
            guardrail, slice, treated.arm, metric, margin, treated.mean,
            control.mean as control_mean,
            treated.row_count + control.row_count as row_count,
            (worse * (treated.mean - control.mean) - margin * abs(control.mean))
                / nullif(greatest(abs(treated.mean), abs(control.mean)), 0) as beyond,
            case when is_quantile then treated.ratio - control.ratio
                else worse * (treated.ratio - control.ratio) - margin * abs(control.ratio) end as difference,
            case when is_quantile then 1 else pow(1 + worse * margin * sign(control.ratio), 2) end as control_weight,
            greatest(abs(treated.ratio), abs(control.ratio)) as scale,
            least(treated.bucket_count, control.bucket_count) - 1 as freedom,
            treated.squares, treated.size, control.squares as control_squares, control.size as control_size
        from arm_totals as treated
        inner join arm_totals as control using (guardrail, slice)
        inner join guardrails using (guardrail)
        where
            treated.arm > 0 and control.arm = 0 and treated.mean is not null and control.mean is not null
            and least(treated.bucket_count, control.bucket_count) >= 40 and treated.nonzero_count + control.nonzero_count >= 20
    {% endcall %}

    {# The larger of two variances: each arm's own fails on skewed values in a small arm, the pooled one where arms differ. #}
    {% call bucketwise.stage(stages, 'estimated') %}
        select
            *,
            difference / nullif(scale, 0) as excess,
            greatest(1e-9, sqrt((freedom + 1.0) / freedom * greatest(
                squares / pow(size, 2) + control_weight * control_squares / pow(control_size, 2),
                (squares + control_squares) / (size + control_size) * (1 / size + control_weight / control_size)
            )) / nullif(scale, 0)) as excess_se
        from compared
    {% endcall %}

    {# Student's t as a normal score. The whole population and the slices have half of alpha each, if there are both. #}
    {% call bucketwise.stage(stages, 'evidence') %}
        select
            arm, metric, slicing, dimension, dimension_value, period, is_recent, starts_at, look,
            mean, control_mean, margin, row_count, beyond, excess, excess_se,
            sign(excess) * sqrt((freedom - 0.5) * ln(1 + pow(excess / excess_se, 2) / freedom)) as z,
            {{ alpha * (1 - bucketwise._sample_ratio_share()) }} / count(*) over (partition by look, sign(slicing))
                / (1 + max(sign(slicing)) over (partition by look)) as alpha
        from estimated
        inner join slices using (slice)
        inner join spans using (period)
        where excess is not null
    {% endcall %}
{% endmacro %}


{# The share of alpha kept for the sample ratio: at 0.05, the daily check's 0.001. #}
{% macro _sample_ratio_share() %}{{ return(0.02) }}{% endmacro %}


{# The score that a row must pass, given its `alpha` and the `look`.

   The looks' shares of alpha add up to 1, however many there are. So the error rate holds whatever ties one look to the
   next: units that return, spans that overlap, the daily cycle. The score solves density(z) / z = share, from above. #}
{% macro _passing_score() -%}
    {%- set size = '-2 * ln(alpha * (sqrt(2.0 / (look + 2)) - sqrt(2.0 / (look + 3))))' -%}
    sqrt({{ size }} - ln(6.2831 * ({{ size }} - ln(6.2831 * {{ size }}))))
{%- endmacro %}


{# The stage `findings`: the evidence, and each variant's share of the units against control, by a likelihood ratio. #}
{% macro findings(tick, stages) %}
    {% set variants, rows = tick.experiment.variants, [] %}
    {% for variant in variants[1:] %}
        {% do rows.append([loop.index, variant.weight / (variant.weight + variants[0].weight)]) %}
    {% endfor %}
    {% call bucketwise.stage(stages, 'shares') %}
        select
            planned.arm, planned.planned_share, sum(unit_count) as unit_count,
            1.0 * sum(case when sizes.arm > 0 then unit_count else 0 end) / sum(unit_count) as share
        from ({{ bucketwise.literal_rows({'arm': 'integer', 'planned_share': 'float'}, rows) }}) as planned
        cross join (select arm, count(*) as unit_count from members where is_counted group by arm) as sizes
        where sizes.arm in (0, planned.arm)
        group by planned.arm, planned.planned_share
    {% endcall %}

    {% call bucketwise.stage(stages, 'tested') %}
        select 'harm' as kind, evidence.* from evidence
        union all
        select
            'sample_ratio', arm, 'sample_ratio', 0, 'all', 'all', period, true, began_at, look,
            share, planned_share, null, unit_count, 1,
            abs(share - planned_share), sqrt(planned_share * (1 - planned_share) / unit_count),
            sqrt(greatest(0, 2 * unit_count * (
                share * ln(greatest(share, 1e-300) / planned_share)
                + (1 - share) * ln(greatest(1 - share, 1e-300) / (1 - planned_share))
            ))),
            {{ tick.experiment.alpha * bucketwise._sample_ratio_share() / 2 / rows | length }}
        from shares
        cross join spans
        cross join clock
        where is_recent
    {% endcall %}

    {% call bucketwise.stage(stages, 'findings') %}
        select *, beyond > 1e-9 and z > passing_score as is_shown
        from (
            select tested.*, variant, {{ bucketwise._passing_score() }} as passing_score
            from tested inner join arms using (arm)
        ) as scored
    {% endcall %}
{% endmacro %}
