{# The ways in which days are counted for an experiment: [{kind, table, role, in_utc, has_times, first_day, origin}].

   `role` is fact, assignment, or key for an assignment table's rows of this experiment alone. Tables are often loaded
   and expired by the UTC day, whose loss empties no day in another zone, so there both kinds of day are counted. #}
{% macro covered_tables(run, experiment) %}
    {% set timezone = bucketwise.definitions().timezone %}
    {% set uses, covered = [], [] %}
    {% for fact in run.facts if fact.name in experiment.facts %}
        {% do uses.append(('fact', fact, experiment.read_from_day)) %}
    {% endfor %}
    {% for table in run.assignments if table.unit == experiment.unit %}
        {% do uses.extend([('assignment', table, experiment.enrol_day), ('key', table, experiment.enrol_day)]) %}
    {% endfor %}

    {% for role, table, first_day in uses %}
        {% set has_times = table.timestamp is not none and not bucketwise.is_dated(table) %}
        {% for in_utc in ([false, true] if has_times and timezone != 'UTC' else [false]) %}
            {# Days can be compared between runs only if they were counted in the same way. The first UTC day is cut short. #}
            {% set method = [role, table.name, table.timestamp, table.where, timezone, experiment.key if role == 'key'] 
                + [first_day] * in_utc + [table.midnights] | select | list %}
            {% do covered.append({'kind': 'utc_' * in_utc ~ role, 'table': table, 'role': role, 'in_utc': in_utc,
                'has_times': has_times, 'first_day': first_day, 'origin': local_md5(method | join('|'))[:12]}) %}
        {% endfor %}
    {% endfor %}
    {{ return(covered) }}
{% endmacro %}


{% macro coverage_rows(run) %}
    {% set rows = [] %}
    {% for experiment in run.experiments %}
        {% for use in bucketwise.covered_tables(run, experiment) %}
            {% do rows.append([experiment.computation_id, use.kind, use.role, use.in_utc, use.table.name, use.origin,
                (run.facts if use.role == 'fact' else run.assignments).index(use.table), experiment.key,
                use.has_times and not use.in_utc, use.first_day, experiment.last_day]) %}
        {% endfor %}
    {% endfor %}
    {{ return(bucketwise.literal_rows({'computation_id': 'integer', 'kind': 'text', 'role': 'text', 'in_utc': 'boolean',
        'subject': 'text', 'origin': 'text', 'source': 'integer', 'experiment_key': 'text',
        'has_times': 'boolean', 'first_day': 'integer', 'last_day': 'integer'}, rows)) }}
{% endmacro %}
