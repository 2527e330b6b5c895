{# A field is one typed value that is taken from each row of a bound table:

   name          a hash of what it means, which the names in the YAML play no part in
   kind          integer, text, float, or flag for one that is 1 or null
   role          id, slice, variant, rows or value
   sql           over a row of the table
   expressions   those of the user's that it is made of #}
{% macro field(kind, role, expressions, sql) %}
    {{ return({
        'name': local_md5(tojson([kind, role, expressions]))[:16],
        'kind': kind,
        'role': role,
        'sql': sql,
        'expressions': expressions | select | list,
    }) }}
{% endmacro %}


{# A unit's id, or a key of `groupby`. #}
{% macro id_field(table, expression) %}
    {% set kind = 'integer' if table.kinds[expression] == 'integer' else 'text' %}
    {{ return(bucketwise.field(kind, 'id', [expression], bucketwise.read_as('id', table, expression, kind))) }}
{% endmacro %}


{% macro slice_field(table, expression) %}
    {{ return(bucketwise.field('text', 'slice', [expression], bucketwise.read_as('slice_value', table, expression))) }}
{% endmacro %}


{# {rows, value}: whether a row is the observation's, and if it has one, its value there. #}
{% macro observation_fields(table, observation) %}
    {% set where = observation.where %}
    {% set condition = bucketwise.read_as('condition', table, where) if where else 'true' %}
    {% set rows = bucketwise.field('flag', 'rows', [where], bucketwise.only_where(table, where, '1')) %}
    {% set fields = {'rows': dict(rows, condition=condition)} %}
    {% if observation.value is not none %}
        {% set value = bucketwise.only_where(table, where, bucketwise.read_as('number', table, observation.value)) %}
        {% do fields.update(value=bucketwise.field('float', 'value', [where, observation.value], value)) %}
    {% endif %}
    {{ return(fields) }}
{% endmacro %}
