{# The config that lays a table out for the way it is read.

   Every pass reads ab_observations. DuckDB reads the facts through a view as fast as it would read a copy; BigQuery
   bills each read, so there the facts are read once, into a narrow table. #}
{% macro table_config(name) %}
    {% if target.type == 'duckdb' %}
        {{ return({'materialized': 'view'} if name == 'ab_observations' else {}) }}
    {% endif %}
    {# A run's ids share a partition, so dropping a superseded run leaves frozen experiments unread. #}
    {% set by_run = {'field': 'computation_id', 'data_type': 'int64', 'range': {'start': 10000, 'end': 100000000, 'interval': 10000}} %}
    {{ return({
        'ab_observations': {'cluster_by': ['fact', 'happened_at']},
        'ab_bucket_sums': {'partition_by': by_run, 'cluster_by': ['computation_id', 'slice', 'block']},
        'ab_stored_statistics': {'partition_by': by_run, 'cluster_by': ['kind', 'computation_id', 'day']},
        'ab_stored_ticks': {'cluster_by': ['entry', 'experiment', 'starts_at']},
    }[name]) }}
{% endmacro %}


{# The statements that add the rows of these selects, each in brackets if there are several, to a table. #}
{% macro inserts(relation, selects) %}
    {{ return(adapter.dispatch('inserts', 'bucketwise')(relation, selects)) }}
{% endmacro %}

{# One each, so that each has the memory to itself. #}
{% macro duckdb__inserts(relation, selects) %}
    {% set statements = [] %}
    {% for select in selects %}
        {% do statements.append('insert into ' ~ relation ~ '\n' ~ select) %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}

{# A job takes seconds however little it does, so selects share one, in numbers that the planner accepts. #}
{% macro bigquery__inserts(relation, selects) %}
    {% set selects_per_job = 8 %}
    {% set statements, plain = [], [] %}
    {% for select in selects %}
        {% set pieces = modules.re.split('(?ms)^(\\w+) as \\( -- computed once$(.*?)^\\)', select) %}
        {% do statements.append(bucketwise.staged_insert(relation, pieces)) if pieces[1:] else plain.append(select) %}
    {% endfor %}
    {% for group in plain | batch(selects_per_job) %}
        {% do statements.append('insert into ' ~ relation ~ '\n' ~ group | join('\n\nunion all\n\n')) %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}

{# BigQuery plans a CTE anew at each reference, so a chain of them multiplies. A script puts those marked
   `NAME as ( -- computed once` in temporary tables. `pieces` is the select cut at them: text, name, body, text... #}
{% macro staged_insert(relation, pieces) %}
    {%- set before = [pieces[0]] %}
    {%- for name, body, after in pieces[1:] | batch(3) %}
create temp table ab_{{ name }} as
{{ before | join }}{{ name }} as ({{ body }})
select * from {{ name }});
        {%- do before.append(name ~ ' as (select * from ab_' ~ name ~ ')' ~ after) %}
    {% endfor %}
insert into {{ relation }}
{{ before | join }}
{% endmacro %}
