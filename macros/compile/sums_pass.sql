{# A pass of terms. Each becomes a daily increment per bucket: a sum adds its rows, a counted key adds 1 on the day it
   crosses its threshold and takes 1 away on the day it falls back, and a capped total adds what fits under the cap. #}
{% macro sums_pass(run, pass) -%}
{%- set plan = bucketwise.plan_sums(pass) %}
{%- set pass = plan.pass -%}
-- {{ 'Pre-period sums' if pass.is_pre else 'Sums' }}{{ ', by fact dimensions' if pass.slicings }}
with {{ bucketwise.increments(run, plan) }}
{%- if plan.sums | selectattr('cap') | list %},

{{ bucketwise.capped_days(run, plan) }}
{%- endif %},

bucket_days as (
    select
        segment,
        {{- ' row_slice,' if pass.slicings }} bucket, day
        {%- for sum in plan.sums %},
        {% if plan.is_running -%}
        sum({{ sum.name }})
        {%- elif sum.is_first -%}
        count(case when {{ sum.value }}_is_first then 1 end)
        {%- else -%}
        sum(cast({{ sum.value }} as {{ bucketwise.type_of('float') }}))
        {%- endif %} as {{ sum.name }}
        {%- endfor %}
    from {{ 'capped_days' if plan.sums | selectattr('cap') | list else 'increments' if plan.is_running else 'counted' }}
    {%- if pass.merge == 'nth' %}
    where {{ plan.measures | join('_is_first or ', attribute='name') }}_is_first
    {%- endif %}
    group by segment,{{ ' row_slice,' if pass.slicings }} bucket, day
),

{{ bucketwise.roll_up(run, pass, plan.sums | length, by_row_slice=pass.slicings != []) }}
{%- endmacro %}


{# Names the measures that a pass carries, and says for each sum which it is made from:
   `value`, and for a threshold `gross` (the sum of sizes) and `rows`, where it needs them. #}
{% macro plan_sums(pass) %}
    {# Which fact values are '(other)' differs by experiment, so a key's last sighting cannot be shared in a slice. #}
    {% set pass = dict(pass, merge=none) if pass.slicings and pass.merge in ('day', 'nth') else pass %}
    {% set pass = dict(pass, is_sparse=bucketwise.is_sparse(pass)) %}
    {% set finds_firsts = pass.merge in ('stretch', 'day', 'nth') and not pass.slicings %}
    {% set measures, sums = {}, [] %}
    {% for sum in pass.sums %}
        {% set rows, values, sizes, bit = [], [], [], 2 ** loop.index0 %}
        {% for name in sum.observations %}
            {% do rows.append(bucketwise.column_name(name, 'rows')) %}
            {% do values.append(bucketwise.column_name(name, 'value') if name in sum.valued else rows[-1]) %}
            {% do sizes.append('abs(' ~ values[-1] ~ ')') %}
        {% endfor %}
        {% set limit = sum.threshold %}
        {% set needs = {'value': ['coalesce(' ~ rows | join(', ') ~ ')'] if sum.nth == 1 and rows | length > 1 else values} %}
        {% do needs.update(gross=sizes) if limit and sum.valued %}
        {% do needs.update(rows=rows) if limit and (limit.value <= 0 if limit.inclusive else limit.value < 0) %}

        {% set planned = dict(sum, is_first=finds_firsts and (sum.nth == 1 or pass.merge == 'nth')) %}
        {% set nth = sum.nth if pass.merge == 'nth' else none %}
        {% for role, parts in needs.items() %}
            {% set sql = parts[0] if parts | length == 1 else 'coalesce(' ~ parts | join(', 0) + coalesce(') ~ ', 0)' %}
            {% set is_bare = modules.re.fullmatch('[a-z0-9_]+', sql) and not sum.window and not sum.after and not nth %}
            {% set measure = measures.setdefault([sql, sum.window, sum.after, sum.within, nth] | string, {
                'name': sql ~ '_sum' if is_bare else 'measure_' ~ measures | length,
                'sql': sql,
                'is_count': parts | length == 1 and (role == 'rows' or not sum.valued),
                'window': sum.window, 'after': sum.after, 'within': sum.within, 'nth': nth, 'feeds': [],
            }) %}
            {% do measure.feeds.append(bit) %}
            {% do measure.update(is_first=true) if planned.is_first %}
            {% if limit and role == ('gross' if sum.valued else 'value') %}
                {% do measure.update(reach=[measure.get('reach', limit.value), limit.value * (1 - 1e-9)] | min) %}
            {% endif %}
            {% do planned.update({role: measure.name}) %}
        {% endfor %}
        {% do sums.append(planned) %}
    {% endfor %}
    {{ return({
        'pass': pass,
        'sums': sums,
        'measures': measures.values() | list,
        'is_running': sums | selectattr('threshold') | rejectattr('is_first') | list or sums | selectattr('cap') | list,
        'is_one_day': pass.is_pre or pass.is_windowed,
    }) }}
{% endmacro %}
