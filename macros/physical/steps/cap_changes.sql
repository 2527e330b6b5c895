{# `capped_changes`: the changes again, with each member's total held under its cap. #}
{% macro cap_changes(plan, pass, stages) %}
    {% set member = bucketwise.member_of(pass) | join(', ') %}
    {% set by_percentile = pass.sums | selectattr('term.cap') | selectattr('term.cap.percentile') | list %}
    {% do bucketwise._find_caps(plan, pass, stages, by_percentile) if by_percentile %}
    {% if pass.key_columns %}
        {% call bucketwise.stage(stages, 'unit_changes') %}
        select
            {{ member }}, day
            {%- for sum in pass.sums %}, sum({{ sum.name }}) as {{ sum.name }}{% endfor %}
        from key_changes
        group by {{ member }}, day
        {% endcall %}
    {% endif %}

    {% call bucketwise.stage(stages, 'capped_changes') %}
        select
            {{ member }}, day
            {%- for sum in pass.sums %},
            {{ bucketwise._capped_change(pass, sum, member) if sum.term.cap else sum.name }} as {{ sum.name }}
            {%- endfor %}
        from {{ 'unit_changes' if pass.key_columns else 'key_changes' }}
        {{ 'inner join caps using (segment)' if by_percentile }}
    {% endcall %}
{% endmacro %}


{% macro _capped_change(pass, sum, member) %}
    {{ return(bucketwise.daily_change(pass.frames, {
        'partials': {'total': {'name': sum.name, 'combine': 'sum'}},
        'finish': 'least(coalesce({total}, 0), ' ~ (sum.term.cap.value or sum.name ~ '_cap') ~ ')',
    }, member)) }}
{% endmacro %}


{# `caps`, by segment: the percentiles of the non-zero units of the whole population, and never below
   zero. A pass that splits rows has no such totals, so there they come from its block's first pass. #}
{% macro _find_caps(plan, pass, stages, sums) %}
    {% set steps = pass.whole.steps[:pass.whole.steps.index('cap_changes')] if pass.whole else [] %}
    {% set inner = bucketwise.pass_stages(plan, dict(pass.whole or pass, steps=steps)) %}
    {% call bucketwise.stage(inner, 'unit_totals') %}
        select
            scope
            {%- for sum in sums %},
            sum({{ sum.name }}) as {{ sum.name }}, sum(abs({{ sum.name }})) as {{ sum.name }}_size
            {%- endfor %}
        from key_changes
        inner join ({{ pass.scopes }}) as scopes using (segment)
        where is_whole
        group by scope, unit_id
    {% endcall %}

    {% set columns = {} %}
    {% for sum in sums %}
        {% set non_zero = 'case when abs({0}) > 1e-13 * {0}_size then {0} end'.format(sum.name) %}
        {% do columns.update({sum.name: (non_zero, sum.term.cap.percentile)}) %}
    {% endfor %}
    {% call bucketwise.stage(inner, 'percentiles') %}
        {{ bucketwise.percentiles('unit_totals', 'scope', columns) }}
    {% endcall %}

    {% set caps = [] %}
    {% call bucketwise.stage(caps, 'caps', inner=inner) %}
        select
            segment
            {%- for sum in sums %},
            greatest(coalesce({{ sum.name }}, 1e308), 0) as {{ sum.name }}_cap
            {%- endfor %}
        from ({{ pass.scopes }}) as scopes
        left join percentiles using (scope)
    {% endcall %}
    {# Stages of its own must come before those of the same names. #}
    {% do stages.insert(0 if pass.whole else stages | length, caps[0]) %}
{% endmacro %}
