{% macro resolve_experiments(declared, project) %}
    {% set sets = {} %}
    {% for name, declaration in declared.metrics | dictsort(true) %}
        {% for set_name in declaration['entry']['sets'] %}
            {% do sets.setdefault(set_name, []).append(name) %}
        {% endfor %}
    {% endfor %}

    {% set experiments = {} %}
    {% for name, declaration in declared.experiments.items() %}
        {% do experiments.update({name: bucketwise.resolve_experiment(declaration, project, sets)}) %}
    {% endfor %}
    {% set sound = experiments.values() | select | list %}

    {# Ramp stages share a key. Their pre-period ends before the first of them, so that no treatment is in it. #}
    {% for key, stages in sound | groupby('key', case_sensitive=true) %}
        {% set until = stages | map(attribute='enrol_from') | min %}
        {% for stage in stages if stage.cuped_days %}
            {% do stage.update(pre_period={'from': bucketwise.days_before(until, stage.cuped_days), 'until': until}) %}
        {% endfor %}
    {% endfor %}

    {% set assigned = sound | selectattr('assign') | list %}
    {% do bucketwise.check_layers(assigned, declared.experiments) if assigned %}
    {% do bucketwise.add_definition_hashes(sound, project) %}
    {{ return(experiments) }}
{% endmacro %}


{# None if it has a problem, other than referring to something that is gone. #}
{% macro resolve_experiment(declaration, project, sets) %}
    {% set at, entry, holder = declaration.at, declaration.entry, declaration.holder %}
    {% set before = at.problems | length %}
    {% set unit = bucketwise.resolve_unit(at, entry, project) %}
    {% set metrics = bucketwise.resolve_roles(at, entry, unit, project, sets) %}
    {% set experiment = {
        'name': entry.name,
        'key': entry.key or entry.name,
        'unit': unit or entry.unit,
        'file': at.file,
        'description': entry.description or holder.description,
        'owner': holder.owner,
        'owner_email': holder.owner_email,
        'url': holder.url,
        'metric_sets': entry.metric_sets,
        'pre_period': none,
        'variants': bucketwise.resolve_variants(at, entry, declaration.is_sound),
        'metrics': metrics,
        'slicings': bucketwise.resolve_slicings(declaration, unit, metrics, project) if unit else [],
        'alpha': entry.alpha,
        'power': entry.power,
        'cuped_days': entry.cuped_days,
        'monitor': entry.monitor and entry.guardrails != [],
        'assign': entry.assign and bucketwise.resolve_assign(at, entry)
    } %}
    {% if entry.monitor and 'monitor' in declaration.own_keys and not entry.guardrails %}
        {% do bucketwise.add_problem(at,
            'the monitor watches guardrails, and it has none. Add `guardrails`, or remove `monitor`.') %}
    {% endif %}
    {% do experiment.update(bucketwise.resolve_dates(at, entry)) if entry.start %}
    {% set last_moment = experiment.end or experiment.stopped or project.now %}
    {% do bucketwise.check_limits(at, 'experiment', {
        'metrics': metrics | length,
        'variants': entry.variants | length,
        'dimensions': entry.dimensions | length,
        'days': bucketwise.day_of(last_moment - 1) - bucketwise.day_of(experiment.start) + 1 if entry.start else 0
    }) %}

    {% if not declaration.is_sound or at.problems[before:] | rejectattr('experiment') | list %}
        {{ return(none) }}
    {% endif %}
    {{ return(dict(experiment, settings_hash=bucketwise.settings_hash(declaration, experiment))) }}
{% endmacro %}


{% macro resolve_unit(at, entry, project) %}
    {% set units = project.assignments | select | map(attribute='unit') | unique(true) | list %}
    {% if none in project.assignments %}
        {{ return(entry.unit if entry.unit in units else none) }}
    {% elif not units %}
        {{ return(bucketwise.add_problem(at, 'no table says who was shown what. Add one to the var `ab_assignments`.',
            entry.name)) }}
    {% elif entry.unit and entry.unit not in units %}
        {{ return(bucketwise.refuse_unknown(at, 'unit in `ab_assignments`:', entry.unit, units, entry.name)) }}
    {% endif %}
    {{ return(entry.unit or units[0]) }}
{% endmacro %}


{% macro resolve_variants(at, entry, is_sound) %}
    {% set weights = entry.variants | map(attribute='weight') | select | list %}
    {% if entry.variants | length == 1 %}
        {% do bucketwise.add_problem(at,
            'it has one variant. List two or more, control first, as in [control, treatment].') %}
    {% elif is_sound and 0 < weights | length < entry.variants | length %}
        {% do bucketwise.add_problem(at,
            'only some variants have a `weight`. Give one to each, or to none for an equal split.') %}
    {% endif %}
    {% set variants = [] %}
    {% for variant in entry.variants %}
        {% set weight = (variant.weight or 1) / (weights | sum or loop.length) %}
        {% do variants.append({'name': variant.name, 'weight': weight}) %}
    {% endfor %}
    {{ return(variants) }}
{% endmacro %}


{% macro resolve_dates(at, entry) %}
    {% set dates = {} %}
    {% for key in ['start', 'end', 'stopped', 'enrol_from', 'enrol_until'] %}
        {% do dates.update({key: entry[key] and entry[key]['moment']}) %}
    {% endfor %}
    {% for earlier, later, may_coincide in [
        ('start', 'end', false), ('start', 'stopped', false), ('stopped', 'end', true), ('enrol_from', 'start', true),
        ('enrol_from' if entry.enrol_from else 'start', 'enrol_until', false)
    ] if entry[earlier] and entry[later] and dates[earlier] >= dates[later] + may_coincide %}
        {% do bucketwise.add_problem(at, '`{}` ({} UTC) is {} `{}` ({} UTC). Correct one of them.'.format(
            later, bucketwise.iso_time(dates[later])[:16], 'before' if may_coincide else 'not after',
            earlier, bucketwise.iso_time(dates[earlier])[:16]
        )) %}
    {% endfor %}
    {{ return(dict(dates, until=dates.stopped or dates.end, enrol_from=(entry.enrol_from or entry.start).moment)) }}
{% endmacro %}
