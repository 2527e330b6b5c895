{# Every SQL expression that users wrote over one assignment or fact table, with where it stands and what it must be. #}
{% macro table_expressions(table) %}
    {% set definitions = bucketwise.definitions() %}
    {% set is_fact = 'units' in table %}
    {% set rules = {
        'timestamp': {'accepts': ['unzoned', 'zoned', 'date', 'text'], 'mend': 'is not a timestamp or a date. Convert it to one.'},
        'partition_date': {'accepts': ['date'], 'mend': 'is not a date. Name a DATE column.'},
        'where': {'accepts': ['boolean', 'integer'], 'mend': "is not true or false. Compare it with something, as in COLUMN = 'yes'."},
        'value': {'accepts': ['decimal', 'integer', 'float', 'boolean'], 'mend': 'is not a number or a boolean. Cast it to one.'},
    } %}

    {% set written = [] %}
    {% set owner = ('dbt_project.yml', ('fact' if is_fact else 'assignment table') ~ " '" ~ table.name ~ "'") %}
    {% for key in ['unit_id', 'experiment', 'variant', 'timestamp', 'partition_date', 'where'] if table.get(key) %}
        {% do written.append((owner, key, table[key])) %}
    {% endfor %}
    {% for key in ['units', 'dimensions'] %}
        {% for expression in table.get(key, {}).values() %}
            {% do written.append((owner, key, expression)) %}
        {% endfor %}
    {% endfor %}
    {% for observation in definitions.observations.values() if is_fact and observation.fact == table.name %}
        {% for key in ['where', 'value'] if observation[key] is not none %}
            {% do written.append(((observation.file, "observation '" ~ observation.name ~ "'"), key, observation[key])) %}
        {% endfor %}
    {% endfor %}
    {% for metric in definitions.metrics.values() if is_fact and table.name in metric.facts %}
        {% for term in [metric.numerator, metric.denominator] if term and term.groupby and table.name in bucketwise.term_facts(term) %}
            {% for expression in term.groupby if expression != 'ab_date' %}
                {% do written.append(((metric.file, "metric '" ~ metric.name ~ "'"), 'groupby', expression)) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}

    {% set uses = [] %}
    {% for (file, subject), key, expression in written | unique(case_sensitive=true) %}
        {% do uses.append(dict(rules.get(key, {}), file=file, subject=subject, key=key, expression=expression)) %}
    {% endfor %}
    {{ return(uses) }}
{% endmacro %}


{% macro term_facts(term) %}
    {% set observations = bucketwise.definitions().observations %}
    {% set facts = [] %}
    {% for name in term.sum + ([term.after] if term.after else []) if observations[name].fact not in facts %}
        {% do facts.append(observations[name].fact) %}
    {% endfor %}
    {{ return(facts | sort(case_sensitive=true)) }}
{% endmacro %}


{# A fact with a DATE column has no time of day, which some metrics need. #}
{% macro dated_fact_problems(kinds) %}
    {% set definitions = bucketwise.definitions() %}
    {% set dated, problems = [], [] %}
    {% for fact in definitions.facts.values() if kinds.get(fact.relation, {}).get(fact.timestamp) == 'date' %}
        {% do dated.append(fact.name) %}
    {% endfor %}
    {% for metric in definitions.metrics.values() if dated %}
        {% for term in bucketwise.metric_terms(metric) %}
            {% set summed = bucketwise.term_facts(dict(term, after=none)) %}
            {% set durations = (term.window.values() | list if term.window else []) + [term.within or 0] %}
            {% set where = {'file': metric.file, 'subject': "metric '" ~ metric.name ~ "'"} %}
            {% if summed | select('in', dated) | list and durations | reject('divisibleby', bucketwise.day_length()) | list %}
                {% do problems.append(dict(where, message='its fact has dates without times, so `window` and `within` must be whole days.')) %}
            {% elif term.after and definitions.observations[term.after].fact in dated and summed | reject('in', dated) | list %}
                {% do problems.append(dict(where, message="`after: " ~ term.after ~ "` has dates without times, so rows of that same "
                    ~ 'day cannot be put before or after it. Give both facts timestamps, or both dates.')) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(problems) }}
{% endmacro %}
