{# Fails the build, once every experiment that no problem concerns has been published. A schedule
   that was read back from ab_plan has no list of problems, so they are then looked for again. #}
{% macro raise_daily_problems() %}
    {% set schedule = bucketwise.cache().get('schedule', {}) %}
    {% set checked = schedule if 'problems' in schedule else bucketwise.new_schedule() %}
    {{ return(bucketwise.raise_problems(checked.problems)) }}
{% endmacro %}
