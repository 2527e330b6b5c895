{# The usable rows of the run's assignment tables, with ids, keys, variants and dimensions in one form.
   `assigned_at` is null in a roster. #}
{% macro assignment_rows(run) -%}
    {%- set dimensions = bucketwise.assignment_dimensions(run) %}
    {%- for table in run.assignments %}
    {%- set key = bucketwise.read_as('label', table, table.experiment) %}
    {%- set experiments = run.experiments | selectattr('unit', 'eq', table.unit) | list %}
    {%- set ranges = zip(experiments | map(attribute='enrol_day'), experiments | map(attribute='last_day')) | map('list') | list %}
select * from (
    select
        {{ loop.index0 }} as source,
        {{ run.units.index(table.unit) }} as unit,
        {{ bucketwise.read_as('id', table, table.unit_id, run.id_kind) }} as unit_id,
        {{ key }} as experiment_key,
        {{ bucketwise.read_as('label', table, table.variant) }} as variant,
        {%- for dimension in dimensions %}
        {%- set expression = table.dimensions.get(dimension.name) %}
        {%- set value = bucketwise.read_as('slice_value', table, expression) if expression else "'(none)'" %}
        {%- if dimension.keys_using %}
        case when {{ key }} in ({{ dimension.keys_using | join(', ') }}) then {{ value }} else '' end as {{ dimension.column }},
        {%- else %}
        {{ value }} as {{ dimension.column }},
        {%- endif %}
        {%- endfor %}
        {{ bucketwise.table_moment(run, table) }} as assigned_at
    from {{ table.relation }}
    where {{ bucketwise.table_filter(table, ranges) }}
) as typed
where unit_id is not null and variant is not null
{{ '\nunion all' if not loop.last }}
    {%- else %}
{{ bucketwise.literal_rows({'source': 'integer', 'unit': 'integer', 'unit_id': run.id_kind,
    'experiment_key': 'text', 'variant': 'text', 'assigned_at': 'integer'}, []) }}
    {%- endfor %}
{%- endmacro %}


{# The assignment dimensions in use: [{name, column, keys_using}], where `keys_using` is empty if all keys use it.

   Finished ramp stages count as users too. Tied rows are ordered by their dimensions, and which one wins must not
   depend on what else is running. #}
{% macro assignment_dimensions(run) %}
    {% set keys = run.experiments | map(attribute='key') | unique(case_sensitive=true) | list %}
    {% set users = {} %}
    {% for experiment in bucketwise.definitions().experiments.values() if experiment.key in keys %}
        {% for part in experiment.slicings | sum(attribute='parts', start=[]) if part.kind == 'assignment' %}
            {% do users.setdefault(part.name, {}).update({experiment.key: bucketwise.text(experiment.key)}) %}
        {% endfor %}
    {% endfor %}
    {% set dimensions = [] %}
    {% for name, using in users | dictsort(case_sensitive=true) %}
        {% do dimensions.append({
            'name': name,
            'column': bucketwise.column_name(name, 'slice'),
            'keys_using': [] if using | length == keys | length else using.values() | list,
        }) %}
    {% endfor %}
    {{ return(dimensions) }}
{% endmacro %}


{# The run's experiments as rows: their id and the named fields. #}
{% macro experiment_rows(run, fields) %}
    {% set columns, rows = {'computation_id': 'integer'}, [] %}
    {% for field in fields %}
        {% do columns.update({field: 'text' if field in ('experiment', 'experiment_key') else 'integer'}) %}
    {% endfor %}
    {% for experiment in run.experiments %}
        {% set values = dict(experiment,
            experiment=experiment.name,
            experiment_key=experiment.key,
            unit=run.units.index(experiment.unit),
            starts_at=experiment.start,
            enrol_until=experiment.enrol_until or experiment.counted_until,
            pre_from=experiment.pre_period['from'] if experiment.pre_period else none,
            pre_until=experiment.pre_period.until if experiment.pre_period else none,
        ) %}
        {% do rows.append([]) %}
        {% for name in columns %}
            {% do rows[-1].append(values[name]) %}
        {% endfor %}
    {% endfor %}
    {{ return(bucketwise.literal_rows(columns, rows)) }}
{% endmacro %}


{% macro arm_rows(run) %}
    {% set rows = [] %}
    {% for experiment in run.experiments %}
        {% for variant in experiment.variants %}
            {% do rows.append([experiment.computation_id, variant.name, loop.index0]) %}
        {% endfor %}
    {% endfor %}
    {{ return(bucketwise.literal_rows({'computation_id': 'integer', 'variant': 'text', 'arm': 'integer'}, rows)) }}
{% endmacro %}
