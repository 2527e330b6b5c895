{# Whether a key is present needs only the time of its last row on each day. It is then new to the
   members that entered by that time, and after its last row on any day before. #}
{% macro daily_keys_lane(plan, term) %}
    {{ return('all' if bucketwise.crossing_row(term) == 1 and not term.is_pre_period else none) }}
{% endmacro %}


{# Which values are '(other)' differs by experiment, so in a slice a sighting cannot be shared. #}
{% macro daily_keys(plan, pass) %}
    {% if pass.slicings %}
        {{ return(false) }}
    {% endif %}
    {% do pass.update(sightings={}) %}
    {% for input in pass.inputs.values() %}
        {% do input.update(sql='case when ' ~ input.sql ~ ' > 0 then happened_at end', combine='max', is_count=false) %}
        {% do pass.sightings.update({input.name: input.name}) %}
    {% endfor %}
    {% for sum in pass.sums %}
        {% do bucketwise.count_rows_where(pass, sum, '{0}_before < entered_at and {0} >= entered_at'.format(sum.inputs.total.name)) %}
    {% endfor %}
    {% do bucketwise.before_join(pass, 'merge_days') %}
    {{ return(bucketwise.before_join(pass, 'look_back')) }}
{% endmacro %}


{% macro merge_days(plan, pass, stages) %}
    {% do bucketwise.merge_rows(pass, stages, ['day'], bucketwise.ends_inside_days(plan, pass)) %}
{% endmacro %}
