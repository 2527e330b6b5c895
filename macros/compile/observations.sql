{# A row for each fact row of the run's dates, with every expression that users wrote turned into a typed column. #}
{% macro observations(run) -%}
    {%- set columns = bucketwise.observation_columns(run) %}
    {%- for fact in run.facts %}
    {%- set kind = run.kinds[fact.relation].get(fact.timestamp) %}
    {%- set moment = bucketwise.table_moment(run, fact, late=true) %}
select
    {{ loop.index0 }} as fact,
    {{ moment }} as happened_at,
    {{ bucketwise.day_of_date(bucketwise.column(fact.timestamp)) if kind == 'date' else bucketwise.day_sql(run, moment) }} as day
        {%- set is_first = loop.first %}
        {%- for name, by_fact in columns.items() %},
            {%- if fact.name in by_fact %}
    {{ by_fact[fact.name] }} as {{ name }}
            {%- else %} null{{ ' as ' ~ name if is_first }}
            {%- endif %}
        {%- endfor %}
from {{ fact.relation }}
where {{ bucketwise.table_filter(run, fact, run.fact_days[fact.name]) }}
{{ '\nunion all' if not loop.last }}
    {%- else %}
{{ bucketwise.literal_rows({'fact': 'integer', 'happened_at': 'integer', 'day': 'integer'}, []) }}
    {%- endfor %}
{%- endmacro %}


{# {column: {fact: SQL}} for the ids, keys, dimensions and observations that the run's passes read. #}
{% macro observation_columns(run) %}
    {% set definitions = bucketwise.definitions() %}
    {% set columns = {} %}

    {% for fact in run.facts %}
        {% set kinds = run.kinds[fact.relation] %}
        {% for unit, id in fact.units.items() if unit in run.units %}
            {% do columns.setdefault(bucketwise.column_name(unit, 'id'), {}).update({fact.name: bucketwise.as_id(id, kinds[id], run.id_kind)}) %}
        {% endfor %}
        {% for name in run.slicings | selectattr('facts') | sum(attribute='fact_dimensions', start=[]) if name in fact.dimensions %}
            {% set value = bucketwise.as_slice_value(fact.dimensions[name], kinds[fact.dimensions[name]]) %}
            {% do columns.setdefault(bucketwise.column_name(name, 'slice'), {}).update({fact.name: value}) %}
        {% endfor %}
    {% endfor %}

    {% set key_kinds, names = {}, [] %}
    {% for pass in run.passes if pass.kind != 'units' %}
        {% for key in pass.groupby if key != 'ab_date' %}
            {% for fact in pass.facts %}
                {% do key_kinds.setdefault(key, {}).update({fact: run.kinds[definitions.facts[fact].relation][key]}) %}
            {% endfor %}
        {% endfor %}
        {% do names.extend(pass.sums | sum(attribute='observations', start=[]) + pass.sums | map(attribute='after') | select | list) %}
    {% endfor %}

    {% for key, by_fact in key_kinds.items() %}
        {% set shared_kind = 'text' if by_fact.values() | reject('eq', 'integer') | list else 'integer' %}
        {% for fact, kind in by_fact.items() %}
            {% do columns.setdefault(bucketwise.column_name(key, 'key'), {}).update({fact: bucketwise.as_id(key, kind, shared_kind)}) %}
        {% endfor %}
    {% endfor %}

    {# NAME_rows is 1 on the rows that match and NAME_value their value. Both are null on all other rows. #}
    {% for name in names | unique(case_sensitive=true) %}
        {% set observation = definitions.observations[name] %}
        {% set kinds = run.kinds[definitions.facts[observation.fact].relation] %}
        {% set values = {'rows': '1'} %}
        {% do values.update(value=bucketwise.as_number(observation.value, kinds[observation.value])) if observation.value is not none %}
        {% set condition = bucketwise.as_condition(observation.where, kinds[observation.where]) if observation.where %}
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
