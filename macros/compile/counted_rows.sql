{# The CTEs that every pass over observations starts with. The last, `counted`, has a row for each pair of a unit in
   an experiment and a row that counts for it, on the `day` to which it is credited.

   `measures` are the numbers carried along: [{name, sql, is_count, is_first, reach, window, after, within, feeds}]. #}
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
        {{ bucketwise.joined_rows(run, dict(pass, is_sparse=false), measures, dated) | indent(8) }}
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
{%- if pass.is_sparse %}
from (
    select
        *,
        {{ bucketwise.fed_bits(measures) | indent(8) }} as fed_sums
    from fact_rows
) as fact_rows
{%- elif pass.merge == 'stretch' and measures | length > 6 %}
{#- With many sums, all days' groups together would outgrow the aggregate's hash table. #}
from (
    select * from fact_rows{{ bucketwise.in_order('day, cell') | indent(4) }}
) as fact_rows
{%- else %}
from fact_rows
{%- endif %}
inner join members
    on
        fact_rows.unit_id = members.unit_id
        and {{ moment }} >= members.{{ 'pre_from' if pass.is_pre else 'entered_at' }}
        and {{ moment }} < members.{{ 'pre_until' if pass.is_pre else 'counted_until' }}
        {%- if pass.is_sparse %}
        and (fact_rows.fed_sums & members.wanted_sums) <> 0
        {%- endif %}
        {%- if pass.is_windowed and not dated %}
        and {{ moment }} < members.entered_at + {{ pass.closes_after }}
        {%- endif %}
{%- if pass.slicings %}
        and fact_rows.pattern = members.pattern
left join {{ run.relations.slices }} as named
    on members.segment = named.segment and fact_rows.row_value = named.row_value
{%- endif %}
{%- endmacro %}


{% macro dated_facts(run, pass) %}
    {% set names = [] %}
    {% for fact in run.facts if fact.name in pass.facts and bucketwise.is_dated(fact) %}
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
