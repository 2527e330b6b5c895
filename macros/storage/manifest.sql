{# A manifest is one JSON document that says what a computation's sums mean:

   format_version    The format that it was written in.
   settings          Its days, variants, slicings, alpha and power, how its plan has changed, and what it accepts.
   slices            [id, dimension, value] for each slice but the whole population, whose id is 0.
   unknown_variants  The undeclared variants that were found.
   untimed_units     [fact, arm, units]: how many of an arm's units have a row without a time.

   Its metrics are its rows of ab_layout, since hundreds for each experiment would not fit in one
   statement. Each argument is a select with a `computation_id`. #}
{% macro manifest_rows(settings, slices, unknown_variants, untimed_units=none) -%}
{%- set text = bucketwise.type_of('text') %}
{%- set slice = "'[' || cast(slice as " ~ text ~ ") || ', ' || " ~ bucketwise.json_text('dimension')
    ~ " || ', ' || " ~ bucketwise.json_text('dimension_value') ~ " || ']'" %}
{%- set untimed = "'[' || " ~ bucketwise.json_text('fact') ~ " || ', ' || cast(arm as " ~ text ~ ") || ', ' || cast(unit_count as "
    ~ text ~ ") || ']'" -%}
select
    settings.computation_id,
    '{"format_version": {{ bucketwise.format_version() }}, "settings": ' || settings.settings
    || ', "slices": [' || coalesce(slices.listed, '')
    || '], "unknown_variants": [' || coalesce(variants.listed, '')
    || '], "untimed_units": [' || coalesce(untimed.listed, '') || ']}' as manifest
from ({{ settings }}) as settings
left join (
    select computation_id, {{ bucketwise.comma_list(slice) }} as listed
    from ({{ slices }}) as each_slice
    group by computation_id
) as slices on settings.computation_id = slices.computation_id
left join (
    select computation_id, {{ bucketwise.comma_list(bucketwise.json_text('variant')) }} as listed
    from ({{ unknown_variants }}) as each_variant
    group by computation_id
) as variants on settings.computation_id = variants.computation_id
left join (
    select computation_id, {{ bucketwise.comma_list(untimed) }} as listed
    from ({{ untimed_units or bucketwise.literal_rows(
        {'computation_id': 'integer', 'fact': 'text', 'arm': 'integer', 'unit_count': 'integer'}, []) }}) as each_arm
    group by computation_id
) as untimed on settings.computation_id = untimed.computation_id
{%- endmacro %}


{% macro analysis_settings(experiment, design) %}
    {% set accepts_change = experiment.accept | selectattr('check', 'eq', 'plan_changed') | list %}
    {% set end = experiment.end if accepts_change else design.promised.furthest_end %}
    {# An hour's grace allows for a change of the clocks. #}
    {% set length = bucketwise.counted_until(experiment) - experiment.start + bucketwise.day_length() // 24 %}
    {% set slicings = [] %}
    {% for slicing in [{'name': 'all', 'parts': []}] + experiment.slicings %}
        {% set of_facts = slicing.parts | selectattr('kind', 'eq', 'fact') | map(attribute='name') %}
        {% do slicings.append({'name': slicing.name, 'fact_dimensions': of_facts | list}) %}
    {% endfor %}
    {{ return({
        'first_day': bucketwise.day_of(experiment.start),
        'last_day': experiment.last_day,
        'planned_last_day': end and bucketwise.day_of(end - 1),
        'stopped_day': experiment.final_day if experiment.until != end else none,
        'complete_days': length // bucketwise.day_length(),
        'plan_changes': bucketwise.broken_promises(design),
        'accepted': experiment.accept,
        'has_ended': experiment.last_day == experiment.final_day,
        'enrol_last_day': experiment.enrol_until and bucketwise.day_of(experiment.enrol_until - 1),
        'variants': experiment.variants,
        'alpha': experiment.alpha,
        'power': experiment.power,
        'slicings': slicings,
    }) }}
{% endmacro %}
