{# Joins selects into one valid query that `ab_stored` runs in parts. #}
{% macro part_separator() %}{{ return('\n\nunion all -- run as a statement of its own\n\n') }}{% endmacro %}


{% macro statements(sql) %}
    {{ return(sql.split(bucketwise.part_separator())) }}
{% endmacro %}
