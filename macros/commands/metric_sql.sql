{# For `bucketwise check --show-sql`: the SQL that the daily run uses for one metric, as a query that stands alone. #}
{% macro metric_sql(name) %}
    {% set definitions = bucketwise.sound_definitions() %}
    {% set metric = bucketwise.look_up('metric', name, definitions.metrics) %}
    {% set facts = definitions.facts.values() | selectattr('name', 'in', metric.facts) | list %}
    {% set populations = [] %}
    {% for table in definitions.assignments if not facts | rejectattr('units.' ~ table.unit) | list %}
        {% do populations.append(table.name) %}
    {% endfor %}
    {% set population = (populations + metric.facts)[0] %}
    {% set yesterday = bucketwise.day_of(definitions.now) - 1 %}
    {% set run = bucketwise.made_up_run({'population': population, 'metrics': [name], 'cuped_days': 0}, yesterday - 13, yesterday) %}
    {% set sql -%}
-- {{ (name ~ ': ' ~ metric.words).split() | join(' ') }}
-- Shown for the units in {{ population.split() | join(' ') }} from {{ bucketwise.iso_date(yesterday - 13) }} to {{ bucketwise.iso_date(yesterday) }}, each from its first row there.
-- Times are microseconds, and days are days, since 1970.
{{ bucketwise.made_up_sums(run, 0) }}
{% for (unit, used), layout in run.layouts.items() if layout %}
select
    {{ bucketwise.text(used) }} as metric,
    sum(column_{{ layout.units }}) as units,
    {%- if metric.quantile %}
    sum(column_{{ layout.denominator }}) as row_count,
    max(case when day = {{ yesterday }} then column_{{ layout.numerator + 2 }} end) as mean
    {%- else %}
    sum(column_{{ layout.numerator }}) as numerator,
    sum(column_{{ layout.denominator }}) as denominator,
    sum(column_{{ layout.numerator }}) / nullif(sum(column_{{ layout.denominator }}), 0) as mean
    {%- endif %}
from sums{{ '\nunion all' if not loop.last }}
{%- endfor %}
    {%- endset %}
    {# The nulls that pad each block to the stored table's width say nothing here. #}
    {{ return(modules.re.sub('(, null){8,}\n', '\n', sql)) }}
{% endmacro %}
