{# Says in a line or two what the run computed, what it kept and why. #}
{% macro log_run(has_work) %}
    {% set definitions = bucketwise.definitions() %}
    {% set rows = run_query('select experiment, action, kept_because, definition_hash from ' ~ bucketwise.own_relation('ab_plan') ~ ' order by 1').rows %}
    {% set actions = rows | map(attribute=1) | list %}

    {% if not rows %}
        {% set missing = ['ab_assignments under vars in dbt_project.yml'] * (not definitions.assignments)
            + ['ab_facts under vars in dbt_project.yml'] * (not definitions.facts) + ["an experiment under an exposure's config.meta.ab"] %}
        {% do log('bucketwise: nothing to analyse yet. Add ' ~ missing | join(', ') ~ '. See docs/getting-started.md.', info=true) %}
    {% elif 'compute' in actions and not has_work %}
        {% do log('bucketwise: published nothing, because ' ~ bucketwise.steps()[bucketwise.plan().step + 1]
            ~ ' has not run. Run `dbt build --select ab_plan+`.', info=true) %}
    {% else %}
        {% set run = bucketwise.current_run() %}
        {% set parts = ['computed ' ~ actions.count('compute') ~ ' of ' ~ rows | length ~ ' experiments'
            ~ (' from the rows of ' ~ bucketwise.iso_date(run.first_day) ~ ' to ' ~ bucketwise.iso_date(run.last_day) if has_work else '')] %}
        {% for action, words in {'frozen': 'frozen', 'waiting': 'with nothing to analyse yet', 'kept': 'kept unchanged',
            'blocked': 'blocked by a mistake'}.items() if action in actions %}
            {% do parts.append(actions.count(action) ~ ' ' ~ words) %}
        {% endfor %}
        {% do log('bucketwise: ' ~ parts | join('; ') ~ '.', info=true) %}
    {% endif %}

    {% if 'model.bucketwise.ab_problems' not in selected_resources and bucketwise.plan().problems %}
        {% do log(bucketwise.problem_list(bucketwise.plan().problems), info=true) %}
    {% endif %}

    {% set stale = [] %}
    {% for experiment, action, _, hash in rows if action == 'frozen' and bucketwise.stored_experiments()[experiment].definition_hash != hash %}
        {% do stale.append(experiment) %}
    {% endfor %}
    {% do log('bucketwise: frozen under earlier definitions: ' ~ stale | join(', ') | truncate(200)
        ~ ". To compute one again, run with --vars '{ab_rebuild: [NAME]}'.", info=true) if stale %}

    {% for problem in bucketwise.unused_times(bucketwise.current_run().assignments + bucketwise.current_run().facts) %}
        {% do log('bucketwise: ' ~ problem.file ~ ', ' ~ problem.subject ~ ': ' ~ problem.message, info=true) %}
    {% endfor %}

    {% for experiment, _, because, _ in rows if because %}
        {% do log("bucketwise: kept the stored results of '" ~ experiment ~ "', because " ~ because
            ~ '. Restore the rows, or rename the experiment (keeping its key) to analyse what is left.', info=true) %}
    {% endfor %}
{% endmacro %}
