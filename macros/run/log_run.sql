{# Says in a few lines what the run computed, what it kept and why. #}
{% macro log_run() %}
    {% set rows, run = bucketwise.last_schedule(), bucketwise.current_run() %}
    {% set lines = [bucketwise._run_summary(rows, run) if rows else bucketwise._first_steps()] %}
    {% do lines.extend(bucketwise.reading_notes() + bucketwise.computing_notes(run)) %}
    {% do lines.extend(bucketwise._notes_on_stored_results(rows)) %}
    {% for problem in bucketwise.unused_times(run.assignments + run.facts) %}
        {% do lines.append(problem.file ~ ', ' ~ problem.subject ~ ': ' ~ problem.message) %}
    {% endfor %}
    {% for line in lines %}
        {% do log('bucketwise: ' ~ line, info=true) %}
    {% endfor %}

    {% set problems = bucketwise.schedule().problems %}
    {% if problems and 'model.bucketwise.ab_problems' not in selected_resources %}
        {% do log(bucketwise.problem_list(problems), info=true) %}
    {% endif %}
{% endmacro %}


{% macro _first_steps() %}
    {% set definitions = bucketwise.definitions() %}
    {% set needs = [
        ('ab_assignments under vars in dbt_project.yml', definitions.assignments),
        ('ab_facts under vars in dbt_project.yml', definitions.facts),
        ("an experiment under an exposure's config.meta.ab", definitions.experiments),
    ] %}
    {{ return('nothing to analyse yet. Add ' ~ needs | rejectattr(1) | map('first') | join(', ')
        ~ '. See docs/getting-started.md.') }}
{% endmacro %}


{% macro _run_summary(rows, run) %}
    {% set actions = rows | map(attribute='action') | list %}
    {% if 'compute' in actions and not run.experiments %}
        {{ return('published nothing, because ' ~ bucketwise.steps()[bucketwise.finished_step() + 1]
            ~ ' has not run. ' ~ bucketwise.start_again()) }}
    {% endif %}
    {% set parts = ['computed {} of {} experiments'.format(actions.count('compute'), rows | length)] %}
    {% set wording = {
        'current': 'with nothing new',
        'frozen': 'frozen',
        'waiting': 'with nothing to analyse yet',
        'skipped': 'left out by ab_only',
        'kept': 'kept unchanged',
        'blocked': 'blocked by a mistake',
    } %}
    {% for action in wording | select('in', actions) %}
        {% do parts.append(actions.count(action) ~ ' ' ~ wording[action]) %}
    {% endfor %}
    {{ return(parts | join('; ') ~ '.') }}
{% endmacro %}


{% macro _notes_on_stored_results(rows) %}
    {% set stored = bucketwise.stored_experiments() %}
    {% set notes, stale = [], [] %}
    {% if not stored and rows | rejectattr('action', 'eq', 'waiting') | list %}
        {% do notes.append('found no earlier results in the schema ' ~ this.schema ~ '. If the package '
            ~ 'ran in another schema before, its frozen results and revisions are still there, and not '
            ~ 'here. To bring them, see "What to back up" in docs/scheduling.md.') %}
    {% endif %}

    {% for row in rows | selectattr('action', 'eq', 'frozen') | rejectattr('revision')
        if row.definition_hash != stored[row.experiment].definition_hash %}
        {% do stale.append(row.experiment) %}
    {% endfor %}
    {% if stale %}
        {% do notes.append('frozen under earlier definitions: ' ~ stale | join(', ') | truncate(200)
            ~ ". To compute one again, run with --vars '{ab_rebuild: [NAME]}'.") %}
    {% endif %}

    {% for row in rows | selectattr('edit_waits') %}
        {% do notes.append("the edit to '" ~ row.experiment ~ "' waits for ab_rebuild, because it is "
            ~ 'frozen and the definitions that it used may have changed too. To apply both, run with '
            ~ "--vars '{ab_rebuild: [" ~ row.experiment ~ "]}'.") %}
    {% endfor %}
    {% for row in rows | selectattr('revision') %}
        {% do notes.append("'" ~ row.experiment ~ "' shows revision " ~ row.revision
            ~ ', and is not computed until `revision` is removed from its block.') %}
    {% endfor %}
    {% for row in rows | selectattr('kept_because') %}
        {% do notes.append("kept the stored results of '" ~ row.experiment ~ "', because "
            ~ row.kept_because ~ '. Restore the rows, or rename the experiment (keeping its key) '
            ~ 'to analyse what is left.') %}
    {% endfor %}
    {{ return(notes) }}
{% endmacro %}
