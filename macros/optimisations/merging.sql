{# `merged`, which several strategies use: a unit's rows as one for each key and each of `columns`,
   before they fan out to experiments. No merged row spans one of the `cuts`. #}
{% macro merge_rows(pass, stages, columns, cuts, join='') %}
    {% set groups = ['fact_rows.unit_id'] + bucketwise.row_identity(pass)[1:] + columns %}
    {% call bucketwise.stage(stages, 'merged') %}
        select
            {{ groups | join(', ') }}, max(happened_at) as happened_at
            {%- for input in pass.inputs.values() %},
            {{ 'cast(count({}) as {})'.format(input.name, bucketwise.type_of('count')) if input.is_count
                else '{combine}({name})'.format(**input) }} as {{ input.name }}
            {%- endfor %}
        from fact_rows
        {{ join }}
        group by
            {{ groups | join(', ') }}
            {%- if cuts %},
            case{% for cut in cuts | unique | sort %} when happened_at < {{ cut }} then {{ loop.index }}{% endfor %} end
            {%- endif %}
    {% endcall %}
{% endmacro %}


{# The columns that tell one key of one unit from the next, before rows meet their members. #}
{% macro row_identity(pass) %}
    {{ return(['unit_id'] + pass.key_columns + (['pattern', 'row_value'] if pass.slicings else [])) }}
{% endmacro %}


{# The moments at which readers of a pass end inside a day. #}
{% macro ends_inside_days(plan, pass) %}
    {% set ends = [] %}
    {% for experiment in plan.experiments | selectattr('computation_id', 'in', pass.readers)
        if experiment.counted_until != bucketwise.midnight(experiment.last_day + 1) %}
        {% do ends.append(experiment.counted_until) %}
    {% endfor %}
    {{ return(ends) }}
{% endmacro %}
