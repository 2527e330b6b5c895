{# Warnings for tables that have a column of times but name no `timestamp`, which is more often a slip than a choice. #}
{% macro unused_times(tables) %}
    {% set warnings = [] %}
    {% for table in tables if not table.timestamp %}
        {% set kinds = table.columns.values() | list %}
        {% do warnings.append({'file': 'dbt_project.yml', 'subject': "table '" ~ table.name ~ "'", 'message':
            'it has a column of times but no `timestamp`, so '
            ~ ('all its rows count, even those from before or after an experiment' if table.kind == 'fact' else 'all its units enter at the start')
            ~ '. If that is not meant, add `timestamp`.'}) if 'zoned' in kinds or 'unzoned' in kinds %}
    {% endfor %}
    {{ return(warnings) }}
{% endmacro %}
