{# A select of what one table has now, by source, day and UTC day: its `row_count`, `first_at`,
   `last_at`, and a `fingerprint` that changes with any value in use. It is one scan, with no join. #}
{% macro scanned_days(plan, entry, ranges) -%}
    {%- set table = entry.table %}
    {%- set keys = [[entry.id, none]] %}
    {%- for source, key in entry['keys'].items() %}
        {%- do keys.append([source, key.key]) %}
    {%- endfor %}
    select sources.source, day, utc_day, row_count, first_at, last_at, fingerprint
    from (
        select
            experiment_key, coalesce(day, 0) as day, utc_day,
            count(*) as row_count, min(moment) as first_at, max(moment) as last_at, sum(row_hash) as fingerprint
        from (
            select *, {{ bucketwise.quotient('moment', bucketwise.day_length()) }} as utc_day
            from (
                {{ (bucketwise._hashed_facts if table.kind == 'fact' else bucketwise._hashed_assignments)(plan, entry, ranges) }}
            ) as hashed
        ) as dated
        group by 1, 2, 3
    ) as totals
    cross join ({{ bucketwise.literal_rows({'source': 'integer', 'wanted_key': 'text'}, keys) }}) as sources
    where sources.wanted_key is null or sources.wanted_key = totals.experiment_key
{%- endmacro %}


{% macro _hashed_facts(plan, entry, ranges) -%}
    {%- set moment = bucketwise.table_moment(plan, entry.table, late=true) %}
                select
                    cast(null as {{ bucketwise.type_of('text') }}) as experiment_key,
                    {{ moment }} as moment, {{ bucketwise.table_day(plan, entry.table) }} as day,
                    {{ bucketwise.row_hash([moment] + entry.watched) }} as row_hash
                from {{ entry.table.relation }}
                where {{ bucketwise.table_filter(entry.table, ranges) }}
{%- endmacro %}


{% macro _hashed_assignments(plan, entry, ranges) -%}
                select
                    experiment_key, assigned_at as moment, {{ bucketwise.day_sql(plan, 'assigned_at') }} as day,
                    {{ bucketwise.row_hash(['assigned_at'] + entry.fields.values() | map(attribute='sql') | sort) }} as row_hash
                from ({{ bucketwise.own_assignment_rows(plan, entry.table, ranges) }}) as assignments
{%- endmacro %}


{# SQL for the values of a fact's row that its fingerprint covers.

   An expression over plain columns is covered by those columns. That is quicker than to work out
   hundreds of conditions, and a new condition on the same columns changes no fingerprint. Any other
   is covered by its value, since it may read another table or the clock. #}
{% macro watched_values(entry) %}
    {% set table, scope = entry.table, entry.id ~ ' watched' %}
    {% set names = table.columns | list %}
    {% set spellings = dict(zip(names | map('lower'), names)) %}
    {% set columns, values = set([]), set([]) %}
    {% for field in entry.fields.values() %}
        {% set plain = bucketwise._plain_columns(field.expressions | join(' or '), spellings) %}
        {% do values.add(field.sql) if plain is none else columns.update(plain) %}
    {% endfor %}
    {% for column in columns | reject('in', bucketwise.registered(scope)) | sort %}
        {% do bucketwise.register(scope, column, 'column', 0) %}
    {% endfor %}

    {# A column stays watched while it is defined. Or each experiment that sat out a run would have
       all days read again, without its own fields. #}
    {% for expression in table.kinds if not table.has_faults and bucketwise.registered(scope) | length > columns | length %}
        {% do columns.update((bucketwise._plain_columns(expression, spellings) or []) | select('in', bucketwise.registered(scope))) %}
    {% endfor %}
    {% set quoted = [] %}
    {% for column in columns | sort(case_sensitive=true) %}
        {% do quoted.append(adapter.quote(column)) %}
    {% endfor %}
    {{ return(quoted + values | sort(case_sensitive=true)) }}
{% endmacro %}


{# The columns that an expression reads, or none if it may depend on anything else. #}
{% macro _plain_columns(expression, spellings) %}
    {% set harmless = 'and|or|not|in|is|null|true|false|like|between|case|when|then|else|end' %}
    {% set rest = modules.re.sub(
        "(?i)'[^'\\\\]*'|\\b(?:lower|upper|trim|coalesce|abs)\\(|\\b(?:" ~ harmless ~ "|[0-9]+(?:[.][0-9]+)?)\\b", ' ', expression) %}
    {% set words = modules.re.findall('\\w+', rest | lower) %}
    {% if modules.re.search('[^\\w\\s(),=<>!+*/%-]|\\w\\(', rest) or words | reject('in', spellings) | list %}
        {{ return(none) }}
    {% endif %}
    {{ return(spellings.items() | selectattr(0, 'in', words) | map('last') | list) }}
{% endmacro %}
