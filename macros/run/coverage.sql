{# The tables whose days are counted for an experiment: [(kind, table, first day)]. #}
{% macro covered_tables(run, experiment) %}
    {% set tables = [] %}
    {% for fact in run.facts if fact.name in experiment.facts %}
        {% do tables.append(('fact', fact, experiment.read_from_day)) %}
    {% endfor %}
    {% for table in run.assignments if table.unit == experiment.unit %}
        {% do tables.extend([('assignment', table, experiment.enrol_day), ('key', table, experiment.enrol_day)]) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}


{# Days can be compared between runs only if they were counted in the same way. #}
{% macro origin(experiment, kind, table) %}
    {{ return(local_md5([kind, table.name, table.timestamp, table.where, bucketwise.definitions().timezone,
        experiment.key if kind == 'key'] | join('|'))[:12]) }}
{% endmacro %}


{% macro coverage_rows(run) %}
    {% set rows = [] %}
    {% for experiment in run.experiments %}
        {% for kind, table, first_day in bucketwise.covered_tables(run, experiment) %}
            {% do rows.append([experiment.computation_id, kind, table.name, bucketwise.origin(experiment, kind, table),
                (run.facts if kind == 'fact' else run.assignments).index(table), experiment.key,
                run.kinds[table.relation].get(table.timestamp, 'date') != 'date', first_day, experiment.last_day]) %}
        {% endfor %}
    {% endfor %}
    {{ return(bucketwise.literal_rows({'computation_id': 'integer', 'kind': 'text', 'subject': 'text', 'origin': 'text',
        'source': 'integer', 'experiment_key': 'text', 'has_times': 'boolean', 'first_day': 'integer', 'last_day': 'integer'}, rows)) }}
{% endmacro %}
