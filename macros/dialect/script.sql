{# What to send to the warehouse to run a query, or an `action` such as an insert on it. #}
{% macro script(query, action='') %}
    {{ return(bucketwise.dialect('script')(query, action)) }}
{% endmacro %}

{% macro default__ab_script(query, action) %}
    {{ return(action ~ bucketwise.query_sql(query)) }}
{% endmacro %}

{# BigQuery plans a CTE anew at each reference, so a chain of them multiplies until the query is
   refused as too complex. #}
{% macro bigquery__ab_script(query, action) %}
    {{ return(bucketwise.with_stages_stored(query, action, bucketwise._temporary_table).statements | join(';\n\n')) }}
{% endmacro %}

{% macro _temporary_table(owner, name, select) %}
    {{ return({'name': name, 'creation': 'create temp table ' ~ name ~ ' as\n' ~ select}) }}
{% endmacro %}


{# The same as {before, sql, after}, where other things must be sent around it. Tables are named after `owner`.
   A query whose rows are inserted has a `shape`: a select with their types. #}
{% macro statements_of(owner, query, action='') %}
    {{ return(bucketwise.dialect('statements_of')(owner, query, action)) }}
{% endmacro %}

{% macro default__ab_statements_of(owner, query, action) %}
    {{ return({'before': [], 'sql': bucketwise.script(query, action), 'after': []}) }}
{% endmacro %}

{# Spark multiplies a chain of CTEs too, and has no scripts. A table costs a second, so a lone stage gets none. #}
{% macro spark__ab_statements_of(owner, query, action) %}
    {% if query.stages | selectattr('is_reused') | list | length < 2 %}
        {{ return(bucketwise.default__ab_statements_of(owner, query, action)) }}
    {% endif %}
    {% set stored = bucketwise.with_stages_stored(query, action, bucketwise.scratch_table, owner) %}
    {{ return({
        'before': stored.statements[:-1], 'sql': stored.statements[-1], 'after': stored.tables | map(attribute='removal') | list,
    }) }}
{% endmacro %}

{# Postgres runs an insert on one core, but the select of a new table on several. The shape gives NULLs their types. #}
{% macro postgres__ab_statements_of(owner, query, action) %}
    {% if not (query.shape and query.stages) %}
        {{ return(bucketwise.default__ab_statements_of(owner, query, action)) }}
    {% endif %}
    {% set rows = '(' ~ query.shape ~ ')\nunion all\n(' ~ bucketwise.query_sql(query) ~ '\n)' %}
    {% set table = bucketwise.scratch_table(owner, 'new_rows', rows) %}
    {{ return({'before': [table.creation], 'sql': action ~ 'select * from ' ~ table.name, 'after': [table.removal]}) }}
{% endmacro %}


{# For a command's query, which may run beside another's. #}
{% macro command_statements(query) %}
    {% set owner = api.Relation.create(target.database, target.schema, 'ab_' ~ local_md5(invocation_id ~ query.select)[:8]) %}
    {{ return(bucketwise.statements_of(owner, query)) }}
{% endmacro %}


{# {name, creation, removal} of a table that several statements of the model `owner` read, and that is then dropped. #}
{% macro scratch_table(owner, name, select) %}
    {{ return(bucketwise.dialect('scratch_table')(owner, name, select)) }}
{% endmacro %}

{% macro default__ab_scratch_table(owner, name, select) %}
    {% set table = 'ab_scratch_' ~ name %}
    {{ return({'name': table, 'creation': 'create temporary table ' ~ table ~ ' as\n' ~ select, 'removal': 'drop table ' ~ table}) }}
{% endmacro %}

{# It has no temporary tables. One that a killed run leaves is replaced by the next. #}
{% macro spark__ab_scratch_table(owner, name, select) %}
    {% set table = owner.incorporate(path={'identifier': owner.identifier ~ '__' ~ name}) %}
    {{ return({'name': table, 'removal': 'drop table if exists ' ~ table ~ ' purge',
        'creation': 'create or replace table ' ~ table ~ ' using ' ~ (bucketwise.file_format() or 'delta') ~ ' as\n' ~ select}) }}
{% endmacro %}

{# A temporary table ends with its job. This one expires by itself if the run is killed. #}
{% macro bigquery__ab_scratch_table(owner, name, select) %}
    {% set table = owner.incorporate(path={'identifier': owner.identifier ~ '__' ~ name}) %}
    {{ return({'name': table, 'removal': 'drop table ' ~ table, 'creation': 'create or replace table ' ~ table
        ~ ' options (expiration_timestamp = timestamp_add(current_timestamp(), interval 6 hour)) as\n' ~ select}) }}
{% endmacro %}
