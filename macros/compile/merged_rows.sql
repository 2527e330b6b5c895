{# Makes `fact_rows` smaller before they fan out to experiments, by merging rows that no experiment tells apart.
   The result has the columns of `fact_rows`, so what follows cannot tell the difference.

   merge     a unit's rows become one for each
   stretch   day and stretch between two of its entries into experiments
   day       key and day. For presence only, which needs just the last row's time
   period    key and pre-period

   For presence, NAME_before is when the key was last seen before: it is new to a unit that entered after that.
   A row without the key has its own time there, so it is new to no one. #}
{% macro merged_rows(run, pass, measures) -%}
{%- set identity = ['unit_id'] + bucketwise.pass_keys(pass) + (['pattern', 'row_value'] if pass.slicings else []) %}
{%- set firsts = measures | selectattr('is_first') | list %}
{%- set cuts = bucketwise.shared_cuts(run, pass) -%}
raw_rows as (
    {{ bucketwise.fact_rows(run, pass, measures) | indent(4) }}
),
{%- if pass.merge == 'stretch' %}

stretches as (
    select
        unit_id,
        cell,
        entered_at as begins_at,
        lead(entered_at, 1, {{ bucketwise.midnight(run.last_day + 1) }}) over (partition by unit_id order by entered_at) as ends_at
    from {{ run.relations.units }}
    where is_counted and computation_id in ({{ pass.ids | join(', ') }})
),
{%- endif %}

{{ 'merged' if firsts or pass.running == 'threshold' else 'fact_rows' }} as (
    select
        {%- for name in identity + ([] if pass.is_pre else ['day']) %}
        raw_rows.{{ name }},
        {%- endfor %}
        {%- if pass.merge == 'stretch' %}
        stretches.cell,
        {%- endif %}
        max(raw_rows.happened_at) as happened_at
        {%- for measure in measures %},
        {% if pass.merge == 'day' and measure.is_first -%}
        max(case when raw_rows.{{ measure.name }} is not null then raw_rows.happened_at end)
        {%- elif measure.is_count -%}
        cast(count(raw_rows.{{ measure.name }}) as {{ bucketwise.type_of('count') }})
        {%- else -%}
        sum(raw_rows.{{ measure.name }})
        {%- endif %} as {{ measure.name }}
        {%- endfor %}
    from raw_rows
    {%- if pass.merge == 'stretch' %}
    inner join stretches
        on
            raw_rows.unit_id = stretches.unit_id
            and raw_rows.happened_at >= stretches.begins_at
            and raw_rows.happened_at < stretches.ends_at
    {%- endif %}
    group by
        raw_rows.{{ (identity + ([] if pass.is_pre else ['day'])) | join(', raw_rows.') }}
        {{- ', stretches.cell' if pass.merge == 'stretch' }}
        {%- if cuts %},
        case{% for cut in cuts %} when raw_rows.happened_at < {{ cut }} then {{ loop.index }}{% endfor %} end
        {%- endif %}
)
{%- if firsts %},

fact_rows as (
    select
        *
        {%- for measure in firsts %}
        {%- set seen_at = measure.name if pass.merge == 'day' else 'case when ' ~ measure.name ~ ' > 0 then happened_at end' %},
        case when {{ measure.name }} > 0 then coalesce(last_value({{ seen_at }} ignore nulls) over earlier, 0) else happened_at end as {{ measure.name }}_before
        {%- endfor %}
    from merged
    window earlier as (partition by {{ identity | join(', ') }} order by happened_at rows between unbounded preceding and 1 preceding)
)
{%- elif pass.running == 'threshold' %},

-- Only a unit whose rows add up to a threshold can cross it.
fact_rows as (
    select *
    from merged
    where unit_id in (
        select unit_id from merged
        group by unit_id
        having {% for measure in measures if measure.reach is defined %}{{ ' or ' if not loop.first }}sum({{ measure.name }}) >= {{ measure.reach }}{% endfor %}
    )
)
{%- endif %}
{%- endmacro %}


{# Moments that no merged row may span: the edges of pre-periods, or ends that fall inside a day. #}
{% macro shared_cuts(run, pass) %}
    {% set cuts = [] %}
    {% for experiment in run.experiments if experiment.computation_id in pass.ids %}
        {% if pass.is_pre %}
            {% do cuts.extend(experiment.pre_period.values()) %}
        {% elif experiment.counted_until != bucketwise.midnight(experiment.last_day + 1) %}
            {% do cuts.append(experiment.counted_until) %}
        {% endif %}
    {% endfor %}
    {{ return(cuts | unique | sort) }}
{% endmacro %}
