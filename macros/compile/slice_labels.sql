{# A slice's value is its parts joined by commas. A pattern is a list of parts; fact parts stand next to each other. #}

{# From a cell: the 'prefix' before the fact parts (all of the value, if there are none) or the 'suffix' after them. #}
{% macro unit_label(run, side) %}
    {% set cases = [] %}
    {% for parts in run.patterns %}
        {% set sides = [[]] %}
        {% for part in parts %}
            {% if part.kind == 'assignment' %}
                {% do sides[-1].append('cells.' ~ bucketwise.column_name(part.name, 'slice')) %}
            {% elif sides | length == 1 %}
                {% do sides[0].append("''") %}
                {% do sides.append(["''"]) %}
            {% endif %}
        {% endfor %}
        {% set pieces = (sides[0] or ["'all'"]) if side == 'prefix' else sides[1] if sides | length > 1 else ["''"] %}
        {% do cases.append('when ' ~ loop.index0 ~ ' then ' ~ pieces | join(" || ', ' || ")) %}
    {% endfor %}
    {{ return('case slicings.pattern ' ~ cases | join(' ') ~ ' end' if cases else "''") }}
{% endmacro %}


{# From an observation: the fact parts of whichever of these patterns the row is joined to. #}
{% macro row_value(run, patterns) %}
    {% set cases = [] %}
    {% for pattern in patterns %}
        {% set columns = [] %}
        {% for part in run.patterns[pattern] if part.kind == 'fact' %}
            {% do columns.append(bucketwise.column_name(part.name, 'slice')) %}
        {% endfor %}
        {% do cases.append('when ' ~ pattern ~ ' then ' ~ columns | join(" || ', ' || ")) %}
    {% endfor %}
    {{ return('case patterns.pattern ' ~ cases | join(' ') ~ ' end') }}
{% endmacro %}


{% macro pattern_rows(patterns) -%}
    select {{ patterns | join(' as pattern union all select ') }} as pattern
{%- endmacro %}
