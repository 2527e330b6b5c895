{# What `bucketwise check` reports: {errors, warnings}, each a list of problems.
   `stand_ins` maps a node to the relation to read in its place, or to none if there is nothing to read. #}
{% macro check_project(stand_ins) %}
    {% set definitions = bucketwise.definitions() %}
    {% set readable, kinds = [], {} %}
    {% for table in definitions.assignments + definitions.facts.values() | list if stand_ins.get(table.node_id, true) %}
        {% do readable.append(dict(table, relation=stand_ins.get(table.node_id, table.relation), own_relation=table.relation)) %}
    {% endfor %}
    {% set inspected = bucketwise.inspect_tables(readable) %}
    {% for table in readable %}
        {% do kinds.update({table.own_relation: inspected.kinds[table.relation]}) %}
    {% endfor %}

    {% set problems = bucketwise.definition_problems() %}
    {{ return({
        'errors': problems.errors + inspected.problems + bucketwise.dated_fact_problems(kinds),
        'warnings': problems.warnings + (bucketwise.unused_times(readable) if not inspected.problems else []),
    }) }}
{% endmacro %}


{# An experiment that ended long enough ago to be frozen may refer to things that have since been removed. #}
{% macro definition_problems() %}
    {% set definitions = bucketwise.definitions() %}
    {% set settled_by = bucketwise.days_before(definitions.now, definitions.late_days) %}
    {% set settled = definitions.experiments.values() | selectattr('until') | selectattr('until', 'le', settled_by) | map(attribute='name') | list %}
    {{ return({
        'errors': definitions.problems | rejectattr('experiment', 'in', settled) | list,
        'warnings': definitions.problems | selectattr('experiment', 'in', settled) | list,
    }) }}
{% endmacro %}


{% macro sound_definitions() %}
    {% do bucketwise.raise_problems(bucketwise.definition_problems().errors) %}
    {{ return(bucketwise.definitions()) }}
{% endmacro %}


{# The entry that a user asked for by name, or an error that offers the nearest. #}
{% macro look_up(what, name, entries) %}
    {% if name | string not in entries %}
        {% set at = {'problems': []} %}
        {% do bucketwise.refuse_unknown(at, what, name, entries) %}
        {% do exceptions.raise_compiler_error('bucketwise: ' ~ at.problems[0].message) %}
    {% endif %}
    {{ return(entries[name | string]) }}
{% endmacro %}
