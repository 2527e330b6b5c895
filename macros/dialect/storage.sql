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


{# The statements that add the rows of these selects to a table. Each has one of its own, and so has the memory, and
   the profile's time limit for a job, to itself. #}
{% macro inserts(relation, selects) %}
    {% set statements = [] %}
    {% for select in selects %}
        {% do statements.append(bucketwise.staged(select, 'insert into ' ~ relation ~ '\n')) %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}


{# An ordering that changes no result. It keeps what DuckDB reads together in the processor's cache, lets its
   aggregates finish one group before the next, and lets its scans skip. BigQuery would sort on one worker. #}
{% macro in_order(columns) -%}
    {{ '\norder by ' ~ columns if target.type == 'duckdb' }}
{%- endmacro %}
