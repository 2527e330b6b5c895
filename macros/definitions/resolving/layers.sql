{% macro resolve_assign(at, entry) %}
    {% set assign = entry.assign %}
    {% set variants = entry.variants | map(attribute='name') | select | list %}
    {% for variant in assign.overrides | map(attribute='variant') | select | reject('in', variants) %}
        {% do bucketwise.refuse_unknown(at, 'variant in `assign.overrides`:', variant, variants) %}
    {% endfor %}
    {{ return(dict(assign, layer=assign.layer or entry.key or entry.name)) }}
{% endmacro %}


{% macro check_layers(experiments, declared) %}
    {% for key, stages in experiments | groupby('key', case_sensitive=true) %}
        {% do bucketwise._check_stages(stages | sort(attribute='start'), declared) %}
    {% endfor %}
    {% for layer, members in experiments | groupby('assign.layer', case_sensitive=true) %}
        {% do bucketwise._check_slots(members | sort(attribute='enrol_from'), declared) %}
    {% endfor %}
{% endmacro %}


{# The stages of a ramp take turns, and hash alike so that units stay where they are. #}
{% macro _check_stages(stages, declared) %}
    {% for before, stage in zip(stages, stages[1:]) %}
        {% set shares = "it shares its key with '" ~ before.name ~ "' (" ~ before.file ~ ') ' %}
        {% for is_broken, fault in [
            ((stage.assign.layer, stage.assign.seed) != (before.assign.layer, before.assign.seed),
                'but not its `layer` and `seed`, so units would be reshuffled. Make them the same.'),
            (before.until is none or before.until > stage.start,
                'and both would assign units at once. End one stage before the next starts.')
        ] if is_broken %}
            {% do bucketwise._refuse_experiment(stage, declared, shares ~ fault) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{# Experiments that run in one layer at the same time split the same unit, in slots of their own. #}
{% macro _check_slots(experiments, declared) %}
    {% set sweep = namespace(running=[]) %}
    {% for experiment in experiments %}
        {% set layer, slots = experiment.assign.layer, experiment.assign.slots %}
        {% set running = sweep.running | rejectattr('until') | list
            + sweep.running | selectattr('until') | selectattr('until', 'gt', experiment.enrol_from) | list %}
        {% set stranger = running | rejectattr('unit', 'eq', experiment.unit) | first %}
        {% set rival = running | rejectattr('key', 'eq', experiment.key)
            | selectattr('assign.slots.0', 'lt', slots[1]) | selectattr('assign.slots.1', 'gt', slots[0]) | first %}
        {% if stranger %}
            {% do bucketwise._refuse_experiment(experiment, declared,
                "it splits '{}', but '{}' ({}) splits '{}' in the layer '{}'. Give each unit its own layer."
                .format(experiment.unit, stranger.name, stranger.file, stranger.unit, layer)) %}
        {% elif rival %}
            {% do bucketwise._refuse_experiment(experiment, declared,
                "its slots {} in the layer '{}' overlap the slots {} of '{}' ({}). Change the slots, layer or dates."
                .format(slots, layer, rival.assign.slots, rival.name, rival.file)) %}
            {# The one that began first keeps its slots. #}
            {% do rival.update(is_sound=false, blocked_by=experiment.blocked_by)
                if rival.enrol_from == experiment.enrol_from %}
        {% endif %}
        {% set sweep.running = running + [experiment] %}
    {% endfor %}
{% endmacro %}


{% macro _refuse_experiment(experiment, declared, message) %}
    {% set at = declared[experiment.name].at %}
    {% do bucketwise.add_problem(at, message) %}
    {% do experiment.update(is_sound=false, blocked_by=[at.subject]) %}
{% endmacro %}
