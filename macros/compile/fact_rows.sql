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


{% macro pass_keys(pass) %}
    {% set keys = [] %}
    {% for position in range(pass.groupby | length) %}
        {% do keys.append('key_' ~ position) %}
    {% endfor %}
    {{ return(keys) }}
{% endmacro %}
