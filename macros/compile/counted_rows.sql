{# The CTEs that every pass over observations starts with. The last, `counted`, has a row for each pair of a unit in
   an experiment and a row that counts for it, on the `day` to which it is credited.

   `measures` are the numbers carried along: [{name, sql, is_count, is_first, reach, window, after, within}]. #}
{% macro counted_rows(run, pass, measures) -%}
{%- set identity = (bucketwise.member_columns(pass) + bucketwise.pass_keys(pass)) | join(', ') %}
{%- set anchors = measures | map(attribute='after') | select | unique(case_sensitive=true) | list %}
{%- set dated = bucketwise.dated_facts(run, pass) if pass.is_windowed or anchors else [] -%}
members as (
    {{ bucketwise.members(run, pass) | indent(4) }}
),

{% if pass.merge == 'nth' -%}
{{ bucketwise.nth_rows(run, pass, measures) }}
{%- elif pass.merge -%}
{{ bucketwise.merged_rows(run, pass, measures) }}
{%- else -%}
fact_rows as (
    {{ bucketwise.fact_rows(run, pass, measures) | indent(4) }}
)
{%- endif %},

joined as (
    {{ bucketwise.joined_rows(run, pass, measures, dated) | indent(4) }}
),
{%- if anchors %}

anchors as (
    select
        {{ identity }}
        {%- for anchor in anchors %},
        min(case when {{ bucketwise.column_name(anchor, 'rows') }} = 1 then moment end) as anchor_{{ loop.index0 }}
        {%- endfor %}
    from (
        {{ bucketwise.joined_rows(run, pass, measures, dated) | indent(8) }}
    ) as joined
    where {% for anchor in anchors %}{{ ' or ' if not loop.first }}{{ bucketwise.column_name(anchor, 'rows') }} = 1{% endfor %}
    group by {{ identity }}
),
{%- endif %}

counted as (
    select
        {{ identity }}, entered_at, credited_on as day
        {%- for measure in measures %}
        {%- set conditions = [] %}
        {%- if measure.window %}
            {%- set elapsed = bucketwise.time_since(run, 'entered_at', dated) %}
            {%- do conditions.append(elapsed ~ ' between ' ~ measure.window['from'] ~ ' and ' ~ (measure.window.to - 1)) %}
        {%- endif %}
        {%- if measure.after %}
            {%- set anchor = 'anchor_' ~ anchors.index(measure.after) %}
            {%- do conditions.append('moment >= ' ~ anchor) %}
            {%- do conditions.append(bucketwise.time_since(run, anchor, dated) ~ ' < ' ~ measure.within) if measure.within %}
        {%- endif %},
        {{ 'case when ' ~ conditions | join(' and ') ~ ' then ' ~ measure.name ~ ' end as ' if conditions }}{{ measure.name }}
        {%- if measure.is_first %},
        {{ measure.name }}_before < entered_at{{ ' and ' ~ measure.name ~ ' >= entered_at' if pass.merge != 'stretch' }} as {{ measure.name }}_is_first
        {%- endif %}
        {%- endfor %}
    from joined
    {%- if anchors %}
    left join anchors using ({{ identity }})
    {%- endif %}
)
{%- endmacro %}


{% macro joined_rows(run, pass, measures, dated) -%}
{%- set moment = 'coalesce(fact_rows.happened_at, members.entered_at)' if pass.has_untimed else 'fact_rows.happened_at' -%}
select
    members.segment,
    members.bucket,
    members.entered_at,
    {%- if pass.slicings %}
    coalesce(named.row_slice, -1) as row_slice,
    {%- endif %}
    {{ moment }} as moment,
    {%- if pass.is_pre or pass.is_windowed %}
    members.joins_on as credited_on,
    {%- elif pass.closes_after or pass.has_untimed %}
    greatest(coalesce(fact_rows.day, 0), members.joins_on) as credited_on,
    {%- else %}
    fact_rows.day as credited_on,
    {%- endif %}
    fact_rows.*
from {{ bucketwise.day_by_day('fact_rows') if pass.merge == 'stretch' and measures | length > 6 else 'fact_rows' }}
inner join members
    on
        fact_rows.unit_id = members.unit_id
        and {{ moment }} >= members.{{ 'pre_from' if pass.is_pre else 'entered_at' }}
        and {{ moment }} < members.{{ 'pre_until' if pass.is_pre else 'counted_until' }}
        {%- if pass.is_windowed and not dated %}
        and {{ moment }} < members.entered_at + {{ pass.closes_after }}
        {%- endif %}
{%- if pass.slicings %}
        and fact_rows.pattern = members.pattern
left join {{ run.relations.slices }} as named
    on members.segment = named.segment and fact_rows.row_value = named.row_value
{%- endif %}
{%- endmacro %}


{# The units that a pass counts, once for each facet. #}
{% macro members(run, pass) -%}
select
    units.unit_id,
    units.bucket,
    units.entered_at,
    {{ bucketwise.joining_day(run, pass) }} as joins_on,
    segments.*
from {{ run.relations.units }} as units
inner join (
    select distinct cell, segment, {{ 'pattern, ' if pass.slicings }}{{ 'pre_from, pre_until, ' if pass.is_pre }}counted_until
    from {{ run.relations.segments }}
    where {{ 'splits_rows' if pass.slicings else 'not splits_rows' }} and computation_id in ({{ pass.ids | join(', ') }})
        {%- if pass.slicings %}
        and pattern in ({{ pass.slicings | map(attribute='pattern') | unique | join(', ') }})
        {%- endif %}
) as segments on units.cell = segments.cell
where units.is_counted{{ ' and units.entered_at + ' ~ pass.closes_after ~ ' <= segments.counted_until' if pass.closes_after }}
{%- endmacro %}


{# The observations that a pass reads, once for each way of splitting rows. #}
{% macro fact_rows(run, pass, measures) -%}
{%- set experiments = run.experiments | selectattr('computation_id', 'in', pass.ids) | list %}
{%- set patterns = pass.slicings | map(attribute='pattern') | unique | list %}
{%- set anchors = pass.sums | map(attribute='after') | select | unique(case_sensitive=true) | list %}
{%- set matches = [] %}
{%- for name in (pass.sums | sum(attribute='observations', start=[]) + anchors) | unique(case_sensitive=true) %}
    {%- do matches.append(bucketwise.column_name(name, 'rows') ~ ' is not null') %}
{%- endfor -%}
select
    {{ bucketwise.column_name(pass.unit, 'id') }} as unit_id,
    fact,
    happened_at,
    day
    {%- for key in pass.groupby %},
    {{ 'day' if key == 'ab_date' else bucketwise.column_name(key, 'key') }} as key_{{ loop.index0 }}
    {%- endfor %}
    {%- if patterns %},
    patterns.pattern,
    {{ bucketwise.row_value(run, patterns) }} as row_value
    {%- endif %}
    {%- for anchor in anchors %},
    {{ bucketwise.column_name(anchor, 'rows') }}
    {%- endfor %}
    {%- for measure in measures %},
    {{ measure.sql }} as {{ measure.name }}
    {%- endfor %}
from {{ run.relations.observations }}
{%- if patterns %}
cross join ({{ bucketwise.pattern_rows(patterns) }}) as patterns
{%- endif %}
where
    fact in {{ bucketwise.fact_numbers(run, pass.facts) }}
    {%- if pass.is_pre %}
    and happened_at >= {{ experiments | map(attribute='pre_period.from') | min }}
    and happened_at < {{ experiments | map(attribute='pre_period.until') | max }}
    {%- elif not pass.has_untimed %}
    and happened_at >= {{ experiments | map(attribute='start') | min }}
    and happened_at < {{ experiments | map(attribute='counted_until') | max }}
    {%- endif %}
    {%- for key in pass.groupby if key != 'ab_date' %}
    and {{ bucketwise.column_name(key, 'key') }} is not null
    {%- endfor %}
    {#- Most of a fact's many observations match most of its rows, and testing for that costs more than it saves. #}
    {%- set of_facts = bucketwise.definitions().observations.values() | selectattr('fact', 'in', pass.facts) | list %}
    {%- if matches | length <= [10, of_facts | length / 2] | max %}
    and ({{ matches | join(' or ') }})
    {%- endif %}
{%- endmacro %}


{# What tells one unit of one experiment, in one slice of its rows, from the next. #}
{% macro member_columns(pass) %}
    {{ return(['segment'] + (['row_slice'] if pass.slicings else []) + ['bucket', 'unit_id']) }}
{% endmacro %}


{% macro pass_keys(pass) %}
    {% set keys = [] %}
    {% for position in range(pass.groupby | length) %}
        {% do keys.append('key_' ~ position) %}
    {% endfor %}
    {{ return(keys) }}
{% endmacro %}


{% macro dated_facts(run, pass) %}
    {% set names = [] %}
    {% for fact in run.facts if fact.name in pass.facts and run.kinds[fact.relation].get(fact.timestamp) == 'date' %}
        {% do names.append(fact.name) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{# A row with a date and no time is a whole number of days from `start`, however the clocks changed between. #}
{% macro time_since(run, start, dated) -%}
    {%- if dated -%}
    case when fact in {{ bucketwise.fact_numbers(run, dated) }} then (day - {{ bucketwise.day_sql(run, start) }}) * {{ bucketwise.day_length() }} else moment - {{ start }} end
    {%- else -%}
    moment - {{ start }}
    {%- endif %}
{%- endmacro %}
