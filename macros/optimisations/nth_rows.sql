{# "n or more rows" of one observation, with no running total for each experiment. A row is the nth
   since an entry if the row n - 1 before it is at or after that entry, and the one before that is not. #}
{% macro nth_rows_lane(plan, term) %}
    {% set suits = bucketwise.crossing_row(term) > 1 and not term.observations[1:] and not term.is_pre_period %}
    {{ return(term.observations[0] if suits else none) }}
{% endmacro %}


{# Which values are '(other)' differs by experiment, so in a slice the rows cannot be numbered once. #}
{% macro nth_rows(plan, pass) %}
    {% if pass.slicings %}
        {{ return(false) }}
    {% endif %}
    {% do pass.update(inputs={}) %}
    {% for sum in pass.sums %}
        {% do sum.update(inputs={'total': {'name': sum.name ~ '_first', 'combine': 'max'}}) %}
        {% do bucketwise.count_rows_where(pass, sum, '{0}_before < entered_at and {0}_first >= entered_at'.format(sum.name)) %}
    {% endfor %}
    {{ return(bucketwise.before_join(pass, 'number_rows')) }}
{% endmacro %}


{% macro number_rows(plan, pass, stages) %}
    {% set in_time = 'over (partition by ' ~ bucketwise.row_identity(pass) | join(', ') ~ ' order by happened_at)' %}
    {% call bucketwise.stage(stages, 'numbered') %}
        select * from (
            select
                *
                {%- for sum in pass.sums %}
                {%- set nth = bucketwise.crossing_row(sum.term) %},
                lag(happened_at, {{ nth - 1 }}) {{ in_time }} as {{ sum.name }}_first,
                coalesce(lag(happened_at, {{ nth }}) {{ in_time }}, 0) as {{ sum.name }}_before
                {%- endfor %}
            from fact_rows
        ) as lagged
        where {{ pass.sums | join('_first is not null or ', 'name') }}_first is not null
    {% endcall %}
{% endmacro %}
