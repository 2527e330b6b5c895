{# One row of the schedule: the experiment, with the `action` that this run takes.

   compute  It is computed and published.
   frozen   Its final results stand: the latest, or those that `revision` names.
   blocked  Something that it uses has a mistake.
   waiting  It has no complete day yet, or is shown to employees only.
   skipped  The var ab_only leaves it out.
   current  Nothing that it depends on has changed since it was published.
   kept     Its stored results stay, under --empty or because a table has lost rows. #}
{% macro schedule_experiment(experiment) %}
    {% set definitions = bucketwise.definitions() %}
    {% set previous = bucketwise.stored_experiments().get(experiment.name, {}) %}
    {% set yesterday = bucketwise.day_of(definitions.now) - 1 %}
    {% set final_day = experiment.until and bucketwise.day_of(experiment.until - 1) %}
    {% set row = dict(experiment,
        previous=previous,
        final_day=final_day,
        last_day=[yesterday, final_day] | reject('none') | min,
        computation_id=none,
        revision=experiment.get('revision'),
        problems=[],
    ) %}
    {% do row.update(bucketwise._check_revision(row)) %}

    {% set is_readable = row.settings_hash is not none and not row.problems %}
    {% set is_edited = previous.settings_hash != row.settings_hash %}
    {% set is_rebuilt = row.name in definitions.rebuild %}
    {% set is_clock_set_back = previous and row.last_day == yesterday < previous.last_day %}
    {# Computing it for the edit would also bring in the other changes, which nobody asked for. #}
    {% set edit_waits = is_readable and previous.is_frozen and is_edited and not is_rebuilt
        and not row.revision and bucketwise.has_stale_uses(row, previous) %}
    {% set stays_final = edit_waits or is_clock_set_back or not (is_edited or is_rebuilt) %}

    {% if (is_readable and row.revision) or (previous.is_frozen and stays_final and not row.problems) %}
        {% set action = 'frozen' %}
    {% elif row.blocked_by %}
        {% set action = 'blocked' %}
    {% elif row.last_day < bucketwise.day_of(row.start) or (row.assign and row.assign.employees_only) %}
        {% set action = 'waiting' %}
    {% elif definitions.only is not none and row.name not in definitions.only %}
        {% set action = 'skipped' %}
    {% else %}
        {% set action = 'kept' if flags.EMPTY else 'compute' %}
    {% endif %}
    {{ return(dict(row, action=action, edit_waits=edit_waits is true, open_from=bucketwise.first_open_day(row))) }}
{% endmacro %}


{# What to change in a row whose `revision` is not a final one. Readers go on seeing what they saw. #}
{% macro _check_revision(row) %}
    {% set finals = row.previous.get('final_revisions', []) %}
    {% if row.revision is none or row.revision in finals %}
        {{ return({}) }}
    {% endif %}
    {% set subject = "experiment '" ~ row.name ~ "'" %}
    {% set message = '`revision` is {}, which is not one of its final revisions ({}). '.format(
        row.revision, finals | join(', ') or 'it has none')
        ~ 'Name one that has `is_final` in ab_revisions, or remove `revision`.' %}
    {% set shown = bucketwise.last_schedule() | selectattr('experiment', 'eq', row.name)
        | map(attribute='revision') | select('in', finals) | map('int') | list %}
    {{ return({
        'revision': shown | first | default(none),
        'blocked_by': row.blocked_by + [subject],
        'problems': [{'file': row.file, 'subject': subject, 'message': message, 'experiment': none}],
    }) }}
{% endmacro %}
