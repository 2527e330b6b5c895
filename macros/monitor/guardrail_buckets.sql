{# Stages: `guardrails`, `slices`, and `parts`, whose sums by guardrail, slice, arm and bucket are the
   ratio x / y to test. A quantile's own value rides along in bucket 0. #}
{% macro guardrail_buckets(tick, stages) %}
    {% if tick.guardrails %}
        {% do bucketwise.period_slices(tick, stages) %}
        {% do bucketwise.slice_units(tick, stages) %}
    {% else %}
        {% call bucketwise.stage(stages, 'slices') %}
        {{ bucketwise.literal_rows({'slice': 'integer', 'period': 'integer', 'slicing': 'integer',
            'dimension': 'text', 'dimension_value': 'text'}, []) }}
        {% endcall %}
    {% endif %}

    {% set rows = [] %}
    {% set parts = [bucketwise.literal_rows({
        'guardrail': 'integer', 'slice': 'integer', 'arm': 'integer', 'bucket': 'integer',
        'x': 'float', 'y': 'float', 'row_count': 'integer', 'quantile': 'float',
    }, [])] %}
    {% for metric in tick.guardrails %}
        {% set guardrail = dict(metric, number=loop.index0, worse=1 if metric.direction == 'decrease' else -1) %}
        {% do rows.append([guardrail.number, guardrail.name, guardrail.worse, guardrail.margin, guardrail.kind == 'quantile']) %}
        {% do parts.extend(bucketwise[guardrail.kind ~ '_parts'](tick, guardrail, stages)) %}
    {% endfor %}

    {% call bucketwise.stage(stages, 'guardrails') %}
        {{ bucketwise.literal_rows({'guardrail': 'integer', 'metric': 'text', 'worse': 'integer',
            'margin': 'float', 'is_quantile': 'boolean'}, rows) }}
    {% endcall %}
    {% call bucketwise.stage(stages, 'parts') %}
        {{ parts | join('\n        union all\n        ') }}
    {% endcall %}
{% endmacro %}


{# Adds a stage for each side of a ratio, and returns their selects for `parts`. #}
{% macro ratio_parts(tick, guardrail, stages) %}
    {% set plan, selects = tick.plan, [] %}
    {% set roles = plan.metrics[(tick.experiment.unit, guardrail.name)] %}
    {% set sides = {'numerator': 'coalesce(sum_0, 0), 0, coalesce(sum_1, 0)', 'denominator': '0, coalesce(sum_0, 0), 0'} %}
    {% set opening = 'select ' ~ guardrail.number ~ ', ' %}
    {% for side, columns in sides.items() if guardrail[side] %}
        {% set name = side ~ '_' ~ guardrail.number %}
        {% set pass = bucketwise._period_pass(plan, guardrail, plan.terms[roles[side]]) %}
        {% call bucketwise.stage(stages, name, inner=bucketwise.pass_stages(plan, pass)) %}
        select * from bucket_days
        {% endcall %}
        {% do selects.append(opening ~ 'segment, arm, bucket, ' ~ columns ~ ', null from ' ~ name) %}
    {% endfor %}
    {% if not guardrail.denominator %}
        {% do selects.append(opening ~ 'slice, arm, bucket, 0, unit_count, 0, null from slice_units where slicing in '
            ~ bucketwise.guardrail_slicings(plan, guardrail)) %}
    {% endif %}
    {{ return(selects) }}
{% endmacro %}


{# The daily run's pass for a term and its rows, but over periods. Each slice of a period is a segment
   with one day, and its percentile caps come from that period's whole population. #}
{% macro _period_pass(plan, guardrail, term) %}
    {% set terms = [] %}
    {% for each in [term, bucketwise.row_count(term)] %}
        {% do terms.append(dict(each, how=bucketwise.aggregate(each))) %}
    {% endfor %}
    {% set pass = bucketwise.plain_pass(plan, terms, []) %}
    {% do pass.update(
        guardrail=guardrail,
        steps=['match_period_rows'] + pass.steps | reject('in', ['read_rows', 'join_members', 'roll_up']) | list,
        groups=['segment', 'arm'],
        frames=bucketwise.lone_day_frames(),
        scopes='select slice as segment, period as scope, slicing = 0 as is_whole from slices',
    ) %}
    {% do bucketwise.direct_sums(plan, pass) if 'direct_sums' in plan.optimisations.pass %}
    {{ return(pass) }}
{% endmacro %}


{# `matched`, which takes the place of the daily run's `counted`. #}
{% macro match_period_rows(plan, pass, stages) %}
    {% set inputs = dict(zip(pass.inputs.values() | map(attribute='name'), pass.inputs.values())) %}
    {% call bucketwise.stage(stages, 'matched') %}
        select
            slice as segment, arm, period_bucket as bucket, unit_id, 0 as day
            {%- for name, sql in bucketwise.key_sql(pass).items() %},
            sliced.{{ sql }} as {{ name }}
            {%- endfor %}
            {%- for partial in pass.partials.values() %},
            {{ inputs[partial.sql].sql }} as {{ partial.name }}
            {%- endfor %}
        from ({{ bucketwise.sliced_rows(plan, pass.guardrail) }}) as sliced
        where {{ bucketwise.row_filters(pass) | join(' and ') }}
    {% endcall %}
{% endmacro %}


{# A quantile is worse than control's by more than the margin just when more of the variant's rows lie
   beyond that bound than control has beyond its own quantile. That is a ratio, so one test serves both
   kinds of guardrail. A period has few enough rows for the quantile to be exact. #}
{% macro quantile_parts(tick, guardrail, stages) %}
    {% set value, number = bucketwise.column_name(guardrail.quantile.of, 'value'), guardrail.number %}
    {% set rows = '(select * from (' ~ bucketwise.sliced_rows(tick.plan, guardrail) ~ ') as sliced where '
        ~ value ~ ' is not null) as measured' %}
    {% call bucketwise.stage(stages, 'quantiles_' ~ number) %}
        {{ bucketwise.percentiles(rows, 'slice, arm', {'quantile': (value, guardrail.quantile.q)}) }}
    {% endcall %}

    {% call bucketwise.stage(stages, 'beyond_' ~ number) %}
        select
            slice, arm, bucket,
            count(case
                when {{ guardrail.worse }} * ({{ value }} - quantile) > sign(arm) * {{ guardrail.margin }} * abs(quantile) then 1
            end) as beyond_count,
            count(*) as row_count
        from {{ rows }}
        inner join (select slice, quantile from quantiles_{{ number }} where arm = 0) as control using (slice)
        where period < 0
        group by slice, arm, bucket
    {% endcall %}
    {{ return([
        'select {0}, slice, arm, 0, 0, 0, row_count, quantile from quantiles_{0}'.format(number),
        'select {0}, slice, arm, bucket, beyond_count, row_count, 0, null from beyond_{0}'.format(number),
    ]) }}
{% endmacro %}
