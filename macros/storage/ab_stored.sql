{# A table that keeps rows by `computation_id`, whatever --full-refresh says.

   A run only adds rows, and readers see none of them until ab_stored_experiments names their computation. So there is
   no moment at which results are half written, on any warehouse. Rows that were superseded, or left by a run that
   failed, go at the start of the next. `meta.superseded` may name another macro that says which those are. #}
{% materialization ab_stored, default %}
    {% set existing = load_cached_relation(this) %}
    {% set relation = this.incorporate(type='table') %}
    {% set selects = bucketwise.statements(compiled_code) %}

    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}

    {% set superseded = bucketwise[config.get('meta').get('superseded', 'superseded_computations')]() if existing %}
    {% if superseded %}
        {% call statement('tidy') %}
            delete from {{ relation }}
            where {{ superseded }}
        {% endcall %}
    {% endif %}

    {% set creation = [] if existing else [create_table_as(false, relation, selects.pop(0))] %}
    {% for sql in creation + bucketwise.inserts(relation, selects) %}
        {% call statement('main') %}{{ sql }}{% endcall %}
    {% endfor %}

    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {% do apply_grants(relation, config.get('grants'), should_revoke=existing is not none) %}
    {% do persist_docs(relation, model) %}
    {% do adapter.commit() %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}

    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{# The condition for the rows to delete, or none. It lists constants, so that other partitions are not read. #}
{% macro superseded_computations() %}
    {% if not bucketwise.has_work() %}
        {{ return(none) }}
    {% endif %}
    {% set experiments = load_relation(bucketwise.own_relation('ab_stored_experiments')) %}
    {% set ids = run_query('select distinct computation_id from ' ~ this
        ~ (' where computation_id not in ' ~ bucketwise.latest_ids(experiments) if experiments else '')).columns[0].values() %}
    {{ return('computation_id in (' ~ ids | join(', ') ~ ')' if ids else none) }}
{% endmacro %}


{# Joins selects into one valid query that `ab_stored` runs in parts. #}
{% macro part_separator() %}{{ return('\n\nunion all -- run as a statement of its own\n\n') }}{% endmacro %}


{% macro statements(sql) %}
    {{ return(sql.split(bucketwise.part_separator())) }}
{% endmacro %}
