{# A slice's value is the values of its dimensions, joined by commas. A pattern is a list of
   dimensions, in which those of facts stand next to each other. #}

{# SQL for the value of these dimensions. `none` stands for an empty one, which leaves a comma. #}
{% macro label_sql(parts) %}
    {% set columns = [] %}
    {% for part in parts %}
        {% do columns.append(bucketwise.column_name(part.name, 'slice') if part else "''") %}
    {% endfor %}
    {{ return(columns | join(" || ', ' || ") or "'all'") }}
{% endmacro %}


{# From a cell: the 'prefix' before the facts' dimensions, which is all of the value if there are
   none, or the 'suffix' after them. #}
{% macro unit_label(plan, side) %}
    {% set cases = [] %}
    {% for parts in plan.patterns or [[]] %}
        {% set of_facts = parts | selectattr('kind', 'eq', 'fact') | list %}
        {% set sides = {
            'prefix': bucketwise.label_sql(parts[:parts.index(of_facts[0])] + [none]),
            'suffix': bucketwise.label_sql([none] + parts[parts.index(of_facts[-1]) + 1:]),
        } if of_facts else {'prefix': bucketwise.label_sql(parts), 'suffix': "''"} %}
        {% do cases.append('when ' ~ loop.index0 ~ ' then ' ~ sides[side]) %}
    {% endfor %}
    {{ return('case slicings.pattern ' ~ cases | join(' ') ~ ' end') }}
{% endmacro %}


{# From an observation: the facts' dimensions of whichever of these patterns the row is joined to. #}
{% macro row_value(plan, patterns) -%}
    case patterns.pattern
    {%- for pattern in patterns %}
    when {{ pattern }} then {{ bucketwise.label_sql(plan.patterns[pattern] | selectattr('kind', 'eq', 'fact')) }}
    {%- endfor %} end
{%- endmacro %}
