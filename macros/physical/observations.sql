{# A row for each fact row of the plan's days, with what users wrote as typed columns. #}
{% macro observations(plan) -%}
    {%- set columns = bucketwise._observation_columns(plan) %}
    {%- for fact in plan.facts %}
        {{ 'union all' if not loop.first }}
        select
            {{ loop.index0 }} as fact,
            {{ bucketwise.table_moment(plan, fact, late=true) }} as happened_at,
            {{ bucketwise.table_day(plan, fact) }} as day
            {%- for name, column in columns.items() %},
            {{ column.sql.get(fact.name) or column.null }} as {{ name }}
            {%- endfor %}
        from {{ fact.relation }}
        where {{ bucketwise.table_filter(fact, plan.fact_days[fact.name]) }}
    {%- else %}
        {{ bucketwise.literal_rows({'fact': 'integer', 'happened_at': 'integer', 'day': 'integer'}, []) }}
    {%- endfor %}
{%- endmacro %}


{# {name: {sql: {fact: SQL}, null}} for the ids, dimensions, keys and observations that terms read. #}
{% macro _observation_columns(plan) %}
    {% set facts = dict(zip(plan.facts | map(attribute='name'), plan.facts)) %}
    {% set dimensions = plan.slicings | selectattr('facts') | sum('fact_dimensions', []) %}
    {% set columns = {} %}
    {% for fact in plan.facts %}
        {% for unit, id in fact.units.items() | selectattr(0, 'in', plan.units) %}
            {% do bucketwise._add_column(columns, unit, 'id', plan.id_kind, fact,
                bucketwise.read_as('id', fact, id, plan.id_kind)) %}
        {% endfor %}
        {% for name, value in fact.dimensions.items() | selectattr(0, 'in', dimensions) %}
            {% do bucketwise._add_column(columns, name, 'slice', 'text', fact,
                bucketwise.read_as('slice_value', fact, value)) %}
        {% endfor %}
    {% endfor %}

    {% set key_kinds = {} %}
    {% for term in plan.terms.values() %}
        {% for key in term.groupby | reject('eq', 'ab_date') %}
            {% for name in term.facts %}
                {% do key_kinds.setdefault(key, {}).update({name: facts[name].kinds[key]}) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% for key, kinds in key_kinds.items() %}
        {% set kind = bucketwise.shared_kind(plan, kinds.values()) %}
        {% for name in kinds %}
            {% do bucketwise._add_column(columns, key, 'key', kind, facts[name],
                bucketwise.read_as('id', facts[name], key, kind)) %}
        {% endfor %}
    {% endfor %}

    {# NAME_rows is 1 on the rows that match, and NAME_value their value. Both are null on others. #}
    {% for name in bucketwise.observations_of(plan.terms.values() | list) %}
        {% set observation = bucketwise.definitions().observations[name] %}
        {% set fact = facts[observation.fact] %}
        {% do bucketwise._add_column(columns, name, 'rows', 'count', fact, bucketwise.only_where(fact, observation.where, '1')) %}
        {% if observation.value is not none %}
            {% set value = bucketwise.read_as('number', fact, observation.value) %}
            {% do bucketwise._add_column(columns, name, 'value', 'float', fact, bucketwise.only_where(fact, observation.where, value)) %}
        {% endif %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro _add_column(columns, name, suffix, kind, fact, sql) %}
    {% set empty = {'sql': {}, 'null': 'cast(null as ' ~ bucketwise.type_of(kind) ~ ')'} %}
    {% do columns.setdefault(bucketwise.column_name(name, suffix), empty).sql.update({fact.name: sql}) %}
{% endmacro %}


{# The numbers by which `observations` knows these facts, for an `in` list. #}
{% macro fact_numbers(plan, names) %}
    {% set numbered = zip(range(plan.facts | length), plan.facts) | selectattr('1.name', 'in', names) %}
    {{ return('(' ~ numbered | map('first') | join(', ') ~ ')') }}
{% endmacro %}
