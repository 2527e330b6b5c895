{# Returns {assignments, facts, dimensions}. `dimensions` maps a name in lower case to its first spelling. #}
{% macro resolve_tables(at, vars) %}
    {% set tables = {'assignments': [], 'facts': {}, 'dimensions': {}} %}

    {% for entry in vars.ab_assignments %}
        {% set here = dict(at, subject='ab_assignments[' ~ loop.index ~ ']') %}
        {% set table = bucketwise.resolve_table(here, entry, tables.dimensions) %}
        {% if table %}
            {% set name = entry.model or entry.source[1] %}
            {% set is_taken = name in tables.assignments | select | map(attribute='name') %}
            {% do table.update(name=name ~ '_' ~ loop.index if is_taken else name) %}
        {% endif %}
        {% set is_whole = entry.unit and entry.unit_id and entry.experiment and entry.variant %}
        {% do tables.assignments.append(table if is_whole else none) %}
    {% endfor %}
    {% for entry in vars.ab_facts if entry.name %}
        {% set here = dict(at, subject="fact '" ~ entry.name ~ "'") %}
        {% set table = bucketwise.resolve_table(here, entry, tables.dimensions) %}
        {% set is_whole = entry.units and none not in entry.units.values() %}
        {% do tables.facts.update({entry.name: table if is_whole else none}) %}
    {% endfor %}

    {% for name in (vars.ab_defaults.dimensions if vars.ab_defaults else []) | sum(start=[])
        if name | lower not in tables.dimensions %}
        {% do bucketwise.refuse_unknown(at, 'dimension in `ab_defaults`:', name, tables.dimensions.values() | list) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}


{% macro resolve_table(at, entry, spellings) %}
    {% set dimensions = {} %}
    {% for dimension in entry.dimensions if dimension.name %}
        {% set name = spellings.setdefault(dimension.name | lower, dimension.name) %}
        {% if name | lower == 'all' %}
            {% do bucketwise.add_problem(at,
                "'all' stands for the whole population. Rename the dimension: {name: ..., value: all}.") %}
        {% elif name in dimensions and dimension.name != name %}
            {% do bucketwise.add_problem(at, "`dimensions` has '" ~ name ~ "' more than once. Keep one.") %}
        {% endif %}
        {% do dimensions.update({name: dimension.value or dimension.name}) %}
    {% endfor %}

    {% if entry.partition_date and not entry.timestamp %}
        {% do bucketwise.add_problem(at,
            'a table without times is read whole. Add `timestamp`, or remove `partition_date`.') %}
    {% endif %}

    {% set node = bucketwise.table_node(at, entry) %}
    {% if not node %}
        {{ return(none) }}
    {% endif %}
    {% set table = dict(entry, node_id=node.unique_id, relation=node.relation_name, dimensions=dimensions) %}
    {% for key in ['model', 'package', 'source'] %}
        {% do table.pop(key) %}
    {% endfor %}
    {# As ref() does under --defer. ref() itself would add the filter of --empty, and works only in models
       that depend on the table. #}
    {% if node.defer_relation and invocation_args_dict.defer and node.unique_id not in selected_resources
        and (invocation_args_dict.favor_state or not adapter.get_relation(node.database, node.schema, node.alias)) %}
        {% do table.update(relation=node.defer_relation.relation_name) %}
    {% endif %}
    {{ return(table) }}
{% endmacro %}


{% macro table_node(at, entry) %}
    {% if [entry.model, entry.source] | select | list | length != 1 or entry.source and entry.package %}
        {{ return(bucketwise.add_problem(at,
            'name its table with either `model` (and `package`, if need be) or `source: [name, table]`.')) }}
    {% endif %}
    {% if entry.source %}
        {% set nodes = graph.sources.values() | selectattr('source_name', 'eq', entry.source[0]) | list %}
    {% else %}
        {% set nodes = graph.nodes.values() | selectattr('resource_type', 'in', ['model', 'seed', 'snapshot'])
            | selectattr('package_name', 'eq', entry.package or project_name) | list %}
    {% endif %}
    {% set name = entry.model or entry.source[1] %}
    {% for node in nodes | selectattr('name', 'eq', name) if node.version == node.latest_version %}
        {% if node.config.materialized == 'ephemeral' %}
            {{ return(bucketwise.add_problem(at,
                "the model '" ~ name ~ "' is ephemeral, so its columns cannot be inspected. Make it a view.")) }}
        {% endif %}
        {{ return(node) }}
    {% endfor %}
    {{ return(bucketwise.refuse_unknown(at, 'table', name, nodes | map(attribute='name') | list)) }}
{% endmacro %}
