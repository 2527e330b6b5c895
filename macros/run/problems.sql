{# Fails the build, once every experiment that no problem concerns has been published. #}
{% macro raise_daily_problems() %}
    {% set plan = bucketwise.cache().get('plan', {}) %}
    {{ return(bucketwise.raise_problems(plan.problems if 'problems' in plan else bucketwise.new_plan().problems)) }}
{% endmacro %}
