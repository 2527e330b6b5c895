{# The days, oldest first, whose missing rows are a loss. Rows also go for good reasons, and such a
   correction must not stop a live experiment: a voided order, a burst of bots, a load that ran twice. #}
{% macro lost_days(days, is_frozen) %}
    {% set shrunk = [] %}
    {% for day in days if day.has < day.had %}
        {% do shrunk.append(day) %}
    {% endfor %}
    {% if not shrunk or bucketwise._was_loaded_repeatedly(shrunk) %}
        {{ return([]) }}
    {% endif %}
    {{ return(bucketwise._emptied_days(days, is_frozen)
        or bucketwise._halved_days(days, is_frozen)
        or bucketwise._purged_days(days, shrunk)) }}
{% endmacro %}


{# Whether every day that shrank has exactly a half, third, quarter or fifth of its rows. #}
{% macro _was_loaded_repeatedly(shrunk) %}
    {% set copies = set([]) %}
    {% for day in shrunk %}
        {% do copies.add(day.has and day.had / day.has) %}
    {% endfor %}
    {{ return(copies | length == 1 and copies | first in (2, 3, 4, 5)) }}
{% endmacro %}


{% macro _emptied_days(days, is_frozen) %}
    {% set empty = days | rejectattr('has') | list %}
    {{ return(empty if is_frozen or days[0] in empty or empty | sum('had') >= 5 else []) }}
{% endmacro %}


{# Days with under half of their rows, and of a typical day's. #}
{% macro _halved_days(days, is_frozen) %}
    {% set typical = (days | map(attribute='had') | sort)[days | length // 2] %}
    {% set halved = [] %}
    {% for day in days if 2 * day.has < [day.had, typical] | min %}
        {% do halved.append(day) %}
    {% endfor %}
    {% set missing = halved | sum('had') - halved | sum('has') %}
    {{ return(halved if missing >= 20 and (is_frozen or days[0] in halved) else []) }}
{% endmacro %}


{# A purge takes the oldest rows and spares the newest, while a correction takes from all days alike. #}
{% macro _purged_days(days, shrunk) %}
    {% set expected = days[0].had * [days[-1].has / days[-1].had, 1] | min %}
    {% set tolerated = [0.2 * expected, 3 * expected ** 0.5, 20] | max %}
    {{ return(shrunk if expected - days[0].has >= tolerated else []) }}
{% endmacro %}
