{# What `bucketwise export` writes: all that bucketwise.Assigner needs, with the shares already
   made integers. #}
{% macro assignment_rules() %}
    {% do bucketwise._require_sound_rules() %}
    {% set experiments = {} %}
    {% for name, stages in bucketwise._assigned_stages() | dictsort(true) %}
        {% for stage in stages %}
            {% do experiments.setdefault(name, []).append({
                'key': stage.key,
                'from': bucketwise.iso_time(stage.enrol_from) | replace(' ', 'T') ~ '+00:00',
                'until': bucketwise.iso_time(stage.until) | replace(' ', 'T') ~ '+00:00' if stage.until else none,
                'layer': stage.assign.layer,
                'slots': stage.assign.slots,
                'seed': stage.assign.seed,
                'employees_only': stage.assign.employees_only,
                'overrides': dict(zip(stage.assign.overrides | map(attribute='unit_id'), stage.assign.overrides | map(attribute='variant'))),
                'variants': bucketwise.variant_draws(stage),
            }) %}
        {% endfor %}
    {% endfor %}
    {{ return({'format': 1, 'holdout_below': bucketwise.hash_below(bucketwise.definitions().holdout), 'experiments': experiments}) }}
{% endmacro %}


{# The experiments that each name stands for, in order of start. A key stands for all the stages of
   its ramp. #}
{% macro _assigned_stages() %}
    {% set experiments = bucketwise.definitions().experiments.values() | selectattr('assign') | sort(attribute='start') %}
    {% set stages = dict(experiments | groupby('key', case_sensitive=true)) %}
    {% for experiment in experiments if experiment.name != experiment.key %}
        {% do stages.update({experiment.name: [experiment]}) %}
    {% endfor %}
    {{ return(stages) }}
{% endmacro %}


{# Raises the problems if one may change who gets what in the experiments or ramps of this name, or
   without a name in any. Metrics and tables play no part in that, so their mistakes do not stop
   assignment. #}
{% macro _require_sound_rules(name=none) %}
    {% set definitions = bucketwise.definitions() %}
    {% set doubts = definitions.faulty_vars | select('in', ['vars', 'ab_timezone', 'ab_now', 'ab_holdout']) | list %}
    {% do doubts.extend(definitions.unread_files) if name is none %}
    {% for experiment in definitions.broken_experiments.values() if name in (none, experiment.name, experiment.key) %}
        {% do doubts.append(experiment.name) %}
    {% endfor %}
    {% do bucketwise.raise_problems(definitions.problems) if doubts %}
{% endmacro %}


{% macro stages_of(name) %}
    {% do bucketwise._require_sound_rules(name | string) %}
    {{ return(bucketwise.look_up('experiment with an `assign` block:', name, bucketwise._assigned_stages())) }}
{% endmacro %}


{# Each variant in turn takes its share of the units that the earlier ones left, by a hash of its
   own. So when a ramp shrinks control, no unit moves from one of the other variants to another. #}
{% macro variant_draws(experiment) %}
    {% set draws = [] %}
    {% for variant in experiment.variants %}
        {% set remaining = experiment.variants[loop.index0:] | sum(attribute='weight') %}
        {% do draws.append({'name': variant.name, 'below': bucketwise.hash_below(variant.weight / remaining)}) %}
    {% endfor %}
    {{ return(draws) }}
{% endmacro %}


{# The value below which this share of 32-bit hashes lies. #}
{% macro hash_below(share) %}
    {{ return((share * 2 ** 32) | round | int) }}
{% endmacro %}
