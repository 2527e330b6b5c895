{# A manifest is one JSON document that says what a computation's sums mean:

   format_version    The format that it was written in.
   settings          Its days, variants, slicings, alpha and power.
   slices            [id, dimension, value] for each slice but the whole population, whose id is 0.
   unknown_variants  The undeclared variants that were found.

   Its metrics are its rows of ab_layout, since hundreds for each experiment would not fit in one
   statement. Each argument is a select with a `computation_id`. #}
{% macro manifest_rows(settings, slices, unknown_variants) -%}
{%- set text = bucketwise.type_of('text') %}
{%- set slice = "'[' || cast(slice as " ~ text ~ ") || ', ' || " ~ bucketwise.json_text('dimension')
    ~ " || ', ' || " ~ bucketwise.json_text('dimension_value') ~ " || ']'" -%}
select
    settings.computation_id,
    '{"format_version": {{ bucketwise.format_version() }}, "settings": ' || settings.settings
    || ', "slices": [' || coalesce(slices.listed, '')
    || '], "unknown_variants": [' || coalesce(variants.listed, '') || ']}' as manifest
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
{%- endmacro %}


{% macro analysis_settings(experiment) %}
    {% set slicings = [] %}
    {% for slicing in [{'name': 'all', 'parts': []}] + experiment.slicings %}
        {% set of_facts = slicing.parts | selectattr('kind', 'eq', 'fact') | map(attribute='name') %}
        {% do slicings.append({'name': slicing.name, 'fact_dimensions': of_facts | list}) %}
    {% endfor %}
    {{ return({
        'first_day': bucketwise.day_of(experiment.start),
        'last_day': experiment.last_day,
        'planned_last_day': experiment.end and bucketwise.day_of(experiment.end - 1),
        'stopped_day': experiment.final_day if experiment.until != experiment.end else none,
        'has_ended': experiment.last_day == experiment.final_day,
        'enrol_last_day': experiment.enrol_until and bucketwise.day_of(experiment.enrol_until - 1),
        'variants': experiment.variants,
        'alpha': experiment.alpha,
        'power': experiment.power,
        'slicings': slicings,
    }) }}
{% endmacro %}
