{% macro resolve_assign(at, entry) %}
    {% set assign = entry.assign %}
    {% if assign.slots | length != 2 or assign.slots[0] > assign.slots[1] %}
        {% do bucketwise.refuse_value(at, 'assign.slots', assign.slots, 'Write [from, to], as in [0, 20] for 20% of the layer.') %}
    {% endif %}
    {% set variants = entry.variants | map(attribute='name') | select | list %}
    {% for variant in assign.overrides | map(attribute='variant') | select | reject('in', variants) %}
        {% do bucketwise.refuse_unknown(at, 'variant in `assign.overrides`:', variant, variants) %}
    {% endfor %}
    {{ return(dict(assign, layer=assign.layer or entry.key or entry.name)) }}
{% endmacro %}


{# No two experiments may hold a slot of one layer at the same time. #}
{% macro check_layers(experiments, declared) %}
    {% for layer, members in experiments | groupby('assign.layer', case_sensitive=true) %}
        {% set sweep = namespace(running=[]) %}
        {% for experiment in members | sort(attribute='enrol_from') %}
            {% set slots = experiment.assign.slots %}
            {% set running = sweep.running | rejectattr('until') | list
                + sweep.running | selectattr('until') | selectattr('until', 'gt', experiment.enrol_from) | list %}
            {% set rival = running | selectattr('assign.slots.0', 'lt', slots[1]) | selectattr('assign.slots.1', 'gt', slots[0]) | first %}
            {% if rival %}
                {% do bucketwise.add_problem(declared[experiment.name].at,
                    "its slots {} in the layer '{}' overlap the slots {} of '{}' ({}) while both run. Change the slots, the layer or the dates."
                    .format(slots, layer, rival.assign.slots, rival.name, rival.file)) %}
            {% endif %}
            {% set sweep.running = running if rival else running + [experiment] %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
