{# A pre-period has no days, so a key's rows become one for each stretch between their edges. #}
{% macro merged_pre_periods_lane(plan, term) %}
    {{ return('all' if term.is_pre_period else none) }}
{% endmacro %}


{% macro merged_pre_periods(plan, pass) %}
    {{ return(bucketwise.before_join(pass, 'merge_pre_periods')) }}
{% endmacro %}


{% macro merge_pre_periods(plan, pass, stages) %}
    {% set periods = plan.experiments | selectattr('computation_id', 'in', pass.readers) | map(attribute='pre_period') | list %}
    {% set edges = periods | map(attribute='from') | list + periods | map(attribute='until') | list %}
    {% do bucketwise.merge_rows(pass, stages, [], edges) %}
    {% do pass.update(has_one_row_a_key=edges | unique | list | length == 2 and not pass.slicings) %}
{% endmacro %}
