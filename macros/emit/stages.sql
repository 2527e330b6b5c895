{# A query is {stages, select}. A stage is one named step of it, and later stages read it by name:

   name        that of its CTE
   select      its SQL
   stages      stages of its own, which only its select can read
   is_reused   later stages read it more than once, and it is costly #}
{% macro stage(stages, name, is_reused=false, inner=[]) %}
    {% do stages.append({'name': name, 'select': caller(), 'stages': inner, 'is_reused': is_reused}) %}
{% endmacro %}


{# A query or a stage as one select. #}
{% macro query_sql(query) %}
    {% set definitions = [] %}
    {% for stage in query.stages %}
        {% do definitions.append(stage.name ~ ' as (\n        ' ~ bucketwise.query_sql(stage) ~ '\n)') %}
    {% endfor %}
    {% set opening = 'with ' ~ definitions | join(',\n\n') ~ '\n\n' if definitions else '' %}
    {{ return(opening ~ query.select | trim) }}
{% endmacro %}


{# A query as statements that first put each reused stage in a temporary table. #}
{% macro script_with_temporary_tables(query, action) %}
    {% set statements = [] %}
    {% set stages = bucketwise._store_reused(query.stages, [], statements) %}
    {% do statements.append(action ~ bucketwise.query_sql(dict(query, stages=stages))) %}
    {{ return(statements | join(';\n\n')) }}
{% endmacro %}


{# Adds to `statements`, and returns the stages with each reused one reading its table.
   `outer` are the stages that these can read besides each other. #}
{% macro _store_reused(stages, outer, statements) %}
    {% set done = [] %}
    {% for stage in stages %}
        {% set inner = bucketwise._store_reused(stage.stages, outer + done, statements) %}
        {% do done.append(dict(stage, stages=inner)) %}
        {% if stage.is_reused %}
            {% set table = stage.name ~ '_stage_' ~ statements | length %}
            {% set query = {'stages': outer + done, 'select': 'select * from ' ~ stage.name} %}
            {% do statements.append('create temp table ' ~ table ~ ' as\n' ~ bucketwise.query_sql(query)) %}
            {% do done[-1].update(stages=[], select='select * from ' ~ table) %}
        {% endif %}
    {% endfor %}
    {{ return(done) }}
{% endmacro %}
