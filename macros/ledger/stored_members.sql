{# What the ledger has of the assignments of a plan's one experiment, for a reader that stores nothing there:
   {entry, until_day}. It has every day before `until_day`, and the entry is none if it has no day. #}
{% macro stored_members(plan) %}
    {% set table, experiment = plan.assignments[0], plan.experiments[0] %}
    {% set fields, source = bucketwise.assignment_fields(plan, table).values(), bucketwise.source_id(table, experiment) %}
    {% set entry, first_day = bucketwise.ledger_entry(table, fields), bucketwise.day_of(experiment.enrol_from) %}
    {% do entry['keys'].update({source: {'key': experiment.key}}) %}

    {% set places, whole = entry.fields.values() | map(attribute='place') | list, [] %}
    {% for own_source, holds, is_expired, first, last in bucketwise._recorded_spans()
        if own_source == source and table.timestamp and places | length == fields | length %}
        {% set marks = dict(zip(range(-1, holds | length), holds)).items() | selectattr(0, 'in', places) | map('last') | join %}
        {% do whole.append([first | int, last | int]) if is_expired or marks == '1' * places | length %}
    {% endfor %}
    {% set first, last = bucketwise.merged_ranges(whole) | first | default([none, none]) %}
    {{ return({'entry': entry, 'until_day': last + 1} if first == first_day else {'entry': none, 'until_day': first_day}) }}
{% endmacro %}


{# The runs of consecutive days of each key that were copied alike. #}
{% macro _recorded_spans() %}
    {% set cache = bucketwise.cache() %}
    {% if 'recorded_spans' not in cache %}
        {% set sql %}
            select source, holds, is_expired, min(day) as first_day, max(day) as last_day
            from (
                select *, day - row_number() over (partition by source, holds, is_expired order by day) as span
                from ({{ bucketwise.recorded_days() }}) as recorded
                where source <> table_id and holds <> ''
            ) as numbered
            group by source, holds, is_expired, span
        {% endset %}
        {% do cache.update(recorded_spans=run_query(sql).rows if bucketwise.existing(bucketwise.own_relation('ab_ledger')) else []) %}
    {% endif %}
    {{ return(cache.recorded_spans) }}
{% endmacro %}
