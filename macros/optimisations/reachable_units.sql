{# Only a unit whose rows add up to a threshold can cross it, so the others are dropped early. #}
{% macro reachable_units(plan, pass) %}
    {{ return(pass.strategy == 'merged_stretches' and pass.lane == 'thresholds'
        and bucketwise.before_join(pass, 'keep_reachable')) }}
{% endmacro %}


{% macro keep_reachable(plan, pass, stages) %}
    {% set tests = [] %}
    {% for sum in pass.sums %}
        {% set input = sum.inputs.size or sum.inputs.total %}
        {% do tests.append('sum(' ~ input.name ~ ') >= ' ~ sum.term.threshold.value * (1 - 1e-9)) %}
    {% endfor %}
    {% call bucketwise.stage(stages, 'reachable') %}
        select * from merged
        where unit_id in (select unit_id from merged group by unit_id having {{ tests | join(' or ') }})
    {% endcall %}
{% endmacro %}
