{# A row for each fact row of the run's dates, with every expression that users wrote turned into a typed column. #}
{% macro observations(run) -%}
    {%- set columns = bucketwise.observation_columns(run) %}
    {%- for fact in run.facts %}
    {%- set moment = bucketwise.table_moment(run, fact, late=true) %}
select
    {{ loop.index0 }} as fact,
    {{ moment }} as happened_at,
    {{ bucketwise.table_day(run, fact) }} as day
        {%- set is_first = loop.first %}
        {%- for name, by_fact in columns.items() %},
            {%- if fact.name in by_fact %}
    {{ by_fact[fact.name] }} as {{ name }}
            {%- else %} null{{ ' as ' ~ name if is_first }}
            {%- endif %}
        {%- endfor %}
from {{ fact.relation }}
where {{ bucketwise.table_filter(fact, run.fact_days[fact.name]) }}
{{ '\nunion all' if not loop.last }}
    {%- else %}
{{ bucketwise.literal_rows({'fact': 'integer', 'happened_at': 'integer', 'day': 'integer'}, []) }}
    {%- endfor %}
{%- endmacro %}


{# {column: {fact: SQL}} for the ids, keys, dimensions and observations that the run's passes read. #}
{% macro observation_columns(run) %}
    {% set definitions = bucketwise.definitions() %}
    {% set facts = dict(zip(run.facts | map(attribute='name'), run.facts)) %}
    {% set columns = {} %}

    {% for fact in run.facts %}
        {% for unit, id in fact.units.items() if unit in run.units %}
            {% do columns.setdefault(bucketwise.column_name(unit, 'id'), {}).update({fact.name: bucketwise.read_as('id', fact, id, run.id_kind)}) %}
        {% endfor %}
        {% for name in run.slicings | selectattr('facts') | sum(attribute='fact_dimensions', start=[]) if name in fact.dimensions %}
            {% set value = bucketwise.read_as('slice_value', fact, fact.dimensions[name]) %}
            {% do columns.setdefault(bucketwise.column_name(name, 'slice'), {}).update({fact.name: value}) %}
        {% endfor %}
    {% endfor %}

    {% set key_kinds, names = {}, [] %}
    {% for pass in run.passes if pass.kind != 'units' %}
        {% for key in pass.groupby if key != 'ab_date' %}
            {% for fact in pass.facts %}
                {% do key_kinds.setdefault(key, {}).update({fact: facts[fact].kinds[key]}) %}
            {% endfor %}
        {% endfor %}
        {% do names.extend(pass.sums | sum(attribute='observations', start=[]) + pass.sums | map(attribute='after') | select | list) %}
    {% endfor %}

    {% for key, by_fact in key_kinds.items() %}
        {% set shared_kind = 'text' if by_fact.values() | reject('eq', 'integer') | list else 'integer' %}
        {% for fact in by_fact %}
            {% do columns.setdefault(bucketwise.column_name(key, 'key'), {}).update({fact: bucketwise.read_as('id', facts[fact], key, shared_kind)}) %}
        {% endfor %}
    {% endfor %}

    {# NAME_rows is 1 on the rows that match and NAME_value their value. Both are null on all other rows. #}
    {% for name in names | unique(case_sensitive=true) %}
        {% set observation = definitions.observations[name] %}
        {% set fact = facts[observation.fact] %}
        {% set values = {'rows': '1'} %}
        {% do values.update(value=bucketwise.read_as('number', fact, observation.value)) if observation.value is not none %}
        {% set condition = bucketwise.read_as('condition', fact, observation.where) if observation.where %}
        {% for suffix, value in values.items() %}
            {% do columns.update({bucketwise.column_name(name, suffix):
                {observation.fact: 'case when ' ~ condition ~ ' then ' ~ value ~ ' end' if condition else value}}) %}
        {% endfor %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# The numbers by which `observations` knows these facts, for an `in` list. #}
{% macro fact_numbers(run, names) -%}
    ({% for fact in run.facts if fact.name in names %}{{ run.facts.index(fact) }}{{ ', ' if not loop.last }}{% endfor %})
{%- endmacro %}
