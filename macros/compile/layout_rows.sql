{# For each metric and kind of unit in the run: what it is, and the columns of ab_bucket_sums that make it. #}
{% macro layout_rows(run) %}
    {% set metrics = bucketwise.definitions().metrics %}
    {% set rows = [] %}
    {% for (unit, name), layout in run.layouts.items() %}
        {% set metric = metrics[name] %}
        {% set terms = bucketwise.metric_terms(metric) %}
        {% set counted = terms | selectattr('threshold') | list %}
        {% set is_share = metric.kind == 'ratio' and not metric.denominator and counted != [] and not metric.numerator.groupby %}
        {% set is_plain = terms != [] and not (counted or metric.closes_after or terms | selectattr('cap') | list or terms | selectattr('after') | list) %}
        {% set details = {
            'facts': metric.facts,
            'observations': metric.observations,
            'dimensions': metric.dimensions,
            'q': metric.quantile.q if metric.quantile else none,
            'formula': metric.formula.postfix if metric.formula else none,
            'addends': layout.get('addends', []),
        } %}
        {% do rows.append([loop.index0, name, is_share, is_plain, tojson(details), layout.get('numerator'), layout.get('denominator'),
            layout.get('units'), layout.get('rows'), layout.get('pre_numerator'), layout.get('pre_denominator')]) %}
    {% endfor %}
    {{ return(bucketwise.literal_rows({
        'layout': 'integer', 'metric': 'text', 'is_share': 'boolean', 'is_plain': 'boolean', 'details': 'text',
        'numerator_column': 'integer', 'denominator_column': 'integer', 'units_column': 'integer', 'rows_column': 'integer',
        'pre_numerator_column': 'integer', 'pre_denominator_column': 'integer',
    }, rows)) }}
{% endmacro %}


{# Which experiment uses which layout. A row for each pair could be more text than a query may have, so an
   experiment's `roles` has a letter for each layout: the initial of its role there, or a dash. #}
{% macro layout_uses(run) -%}
{%- set numbers = dict(zip(run.layouts, range(run.layouts | length))) %}
{%- set roles, margins = [], [] %}
{%- for experiment in run.experiments %}
    {%- set letters = dict.fromkeys(numbers.values(), '-') %}
    {%- for use in experiment.metrics %}
        {%- set layout = numbers[(experiment.unit, use.metric)] %}
        {%- do letters.update({layout: use.role[0]}) %}
        {%- do margins.append([experiment.computation_id, layout, use.margin]) if use.margin is not none %}
    {%- endfor %}
    {%- do roles.append([experiment.computation_id, letters.values() | join]) %}
{%- endfor -%}
select computation_id, layout, substr(roles, layout + 1, 1) as role, margin
from ({{ bucketwise.literal_rows({'computation_id': 'integer', 'roles': 'text'}, roles) }}) as lettered
cross join (select layout from layouts) as numbers
left join ({{ bucketwise.literal_rows({'computation_id': 'integer', 'layout': 'integer', 'margin': 'float'}, margins) }}) as margins
    using (computation_id, layout)
where substr(roles, layout + 1, 1) <> '-'
{%- endmacro %}
