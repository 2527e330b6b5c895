{# The warehouse's name for 'text', 'integer', 'float', 'boolean', 'date' or 'timestamp'. #}
{% macro type_of(kind) %}
    {{ return(adapter.dispatch('type_names', 'bucketwise')().get(kind, kind)) }}
{% endmacro %}

{% macro duckdb__type_names() %}
    {{ return({'text': 'varchar', 'integer': 'bigint', 'float': 'double'}) }}
{% endmacro %}

{% macro bigquery__type_names() %}
    {{ return({'text': 'string', 'integer': 'int64', 'float': 'float64', 'boolean': 'bool'}) }}
{% endmacro %}


{# The kind of each column of a query: a key of `type_patterns`, or 'other'. Reads no data. #}
{% macro column_kinds(query) %}
    {% set patterns = adapter.dispatch('type_patterns', 'bucketwise')() %}
    {% set known, kinds = {}, [] %}
    {% for column in adapter.get_column_schema_from_query(query) %}
        {% set name = column.dtype | lower %}
        {% if name not in known %}
            {% for kind, pattern in patterns.items() if modules.re.fullmatch(pattern, name) %}
                {% do known.setdefault(name, kind) %}
            {% endfor %}
        {% endif %}
        {% do kinds.append(known.setdefault(name, 'other')) %}
    {% endfor %}
    {{ return(kinds) }}
{% endmacro %}

{% macro duckdb__type_patterns() %}
    {{ return({
        'integer': 'u?(tinyint|smallint|integer)|bigint',
        'decimal': 'ubigint|u?hugeint|decimal.*',
        'float': 'float|double',
        'boolean': 'boolean',
        'text': 'varchar',
        'date': 'date',
        'unzoned': 'timestamp(_s|_ms|_ns)?',
        'zoned': 'timestamp.* with time zone|timestamptz.*',
    }) }}
{% endmacro %}

{% macro bigquery__type_patterns() %}
    {{ return({
        'integer': 'int64|integer',
        'decimal': '(big)?numeric.*',
        'float': 'float(64)?',
        'boolean': 'bool(ean)?',
        'text': 'string.*',
        'date': 'date',
        'unzoned': 'datetime',
        'zoned': 'timestamp',
    }) }}
{% endmacro %}
