{# A model of this package. A bare ref() would find the user's model of that name first, or their own `ref` macro.
   Rendered, so that --empty and --sample add no filter. #}
{% macro own_ref(name) %}
    {{ return(builtins.ref('bucketwise', name).render()) }}
{% endmacro %}


{# A model of this package in this target. Unlike ref, it draws no edge and is never deferred to another target. #}
{% macro own_relation(name) %}
    {% set node = graph.nodes['model.bucketwise.' ~ name] %}
    {{ return(api.Relation.create(database=node.database, schema=node.schema, identifier=node.alias)) }}
{% endmacro %}


{# The table that ref() would give for a node, --defer included, but with no edge in the DAG. #}
{% macro relation_of(node) %}
    {% set is_deferred = node.defer_relation and invocation_args_dict.defer and node.unique_id not in selected_resources
        and (invocation_args_dict.favor_state or not adapter.get_relation(node.database, node.schema, node.alias)) %}
    {{ return(node.defer_relation.relation_name if is_deferred else node.relation_name) }}
{% endmacro %}


{# For a data test: a model that comes before the one it tests. With an edge to it, an orchestrator would run the test
   as soon as that model was built, before the others exist. #}
{% macro upstream(name) %}
    {{ return(bucketwise.relation_of(graph.nodes['model.bucketwise.' ~ name]) if execute else name) }}
{% endmacro %}
