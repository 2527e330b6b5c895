{# For each table: which of its days the run read and why, and which it keeps though they have expired. #}
{% macro reading_notes() %}
    {% set tables = bucketwise.schedule().tables %}
    {# Each key of an assignment table has its own reason for a day. The first in the alphabet is given. #}
    {% set days %}
        select table_id as source, day, 0 as row_count, min(case when is_expired then 'expired' else reason end) as reason
        from ({{ bucketwise.recorded_days() }}) as recorded
        where holds <> ''
        group by table_id, day
    {% endset %}
    {% set spans = bucketwise.day_spans(days, 'reason is not null') if tables else [] %}
    {% set wording = {
        'new': 'read {} (new)',
        'changed': 'read {} (changed)',
        'needed': 'read {} (for other metrics or dimensions)',
        'follows': 'read {} (after a changed day)',
        'expired': 'kept its own copy of {} (expired)',
    } %}
    {% set notes = [] %}
    {% for table in tables %}
        {% set own, parts = spans | selectattr('source', 'eq', bucketwise.source_id(table)) | list, [] %}
        {% for reason, words in wording.items() if reason in own | map(attribute='reason') %}
            {% do parts.append(words.format(bucketwise._day_words(own | selectattr('reason', 'eq', reason)))) %}
        {% endfor %}
        {% do notes.append(table.name ~ ': ' ~ (parts | join('; ') or 'nothing has changed') ~ '.') %}
    {% endfor %}
    {{ return(notes) }}
{% endmacro %}


{% macro _day_words(spans) %}
    {% set words = [] %}
    {% for span in spans %}
        {% set dates = [bucketwise.iso_date(span.first_day), bucketwise.iso_date(span.last_day)] %}
        {% do words.append(dates | unique | join(' to ') if span.first_day else 'all rows') %}
    {% endfor %}
    {{ return(words | join(', ') | truncate(200)) }}
{% endmacro %}


{# From which day the experiments' results were computed. #}
{% macro computing_notes(plan) %}
    {% set names, notes = {}, [] %}
    {% for experiment in plan.experiments %}
        {% do names.setdefault(bucketwise.changes(plan)[experiment.computation_id].tested_from, []).append(experiment.name) %}
    {% endfor %}
    {% for day, own in names | dictsort %}
        {% do notes.append('computed from ' ~ bucketwise.iso_date(day) ~ ' on: ' ~ own | join(', ') | truncate(200) ~ '.') %}
    {% endfor %}
    {{ return(notes) }}
{% endmacro %}
