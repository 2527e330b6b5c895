{# The experiments whose block cannot be read, or found, because of a problem. They stay in the public tables, described
   as the last plan had them. #}
{% macro unreadable_experiments() %}
    {% set definitions = bucketwise.definitions() %}
    {% set experiments = dict(definitions.broken_experiments) %}
    {% set relation = (experiments or definitions.unread_files) and load_relation(bucketwise.own_relation('ab_plan')) %}
    {% set sql %}
        select
            experiment, experiment_key, unit, description, owner, owner_email, url, file, metric_sets, variants, alpha
            {%- for time in ['starts_at', 'ends_at', 'stopped_at'] %},
            {{ bucketwise.moment_of_timestamp(time) }} as {{ time }}
            {%- endfor %}
        from {{ relation }}
    {% endset %}
    {% for row in (run_query(sql).rows if relation else []) if row.experiment in experiments
        or (row.file in definitions.unread_files and row.experiment not in definitions.experiments) %}
        {% set end, stopped = row.ends_at and row.ends_at | int, row.stopped_at and row.stopped_at | int %}
        {% do experiments.update({row.experiment: dict(row.dict(),
            name=row.experiment, key=row.experiment_key, metric_sets=[row.metric_sets], variants=[{'name': row.variants}],
            start=row.starts_at and row.starts_at | int, end=end, stopped=stopped, until=stopped or end,
            settings_hash=none, blocked_by=experiments[row.experiment].blocked_by if row.experiment in experiments else [row.file],
        )}) %}
    {% endfor %}
    {{ return(experiments.values() | list) }}
{% endmacro %}
