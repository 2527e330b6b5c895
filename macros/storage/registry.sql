{# ab_columns remembers where things are stored, so that a later run finds them in the same place.
   A scope is one set of places, such as the columns of the sums. #}
{% macro registry_columns() %}
    {{ return({'entry': 'integer', 'scope': 'text', 'name': 'text', 'kind': 'text', 'place': 'integer'}) }}
{% endmacro %}


{# {scopes: {scope: {name: {kind, place}}}, size, additions}. Of two entries for a name, the later holds. #}
{% macro registry() %}
    {% set cache = bucketwise.cache() %}
    {% if 'registry' not in cache %}
        {% set relation = bucketwise.existing(bucketwise.own_relation('ab_columns')) %}
        {% set rows = run_query('select scope, name, kind, place from ' ~ relation ~ ' order by entry').rows if relation else [] %}
        {% set scopes = {} %}
        {% for scope, name, kind, place in rows %}
            {% do scopes.setdefault(scope[1:], {}).update({name[1:]: {'kind': kind, 'place': place | int}}) %}
        {% endfor %}
        {# The monitor may have got here first, in another thread. #}
        {% do cache.setdefault('registry', {'scopes': scopes, 'size': rows | length, 'additions': []}) %}
    {% endif %}
    {{ return(cache.registry) }}
{% endmacro %}


{% macro registered(scope) %}
    {{ return(bucketwise.registry().scopes.setdefault(scope | string, {})) }}
{% endmacro %}


{# ab_columns stores the additions before anything is put in their places. The mark in front keeps dbt
   from reading a hash of digits as a number. #}
{% macro register(scope, name, kind, place) %}
    {% set registry = bucketwise.registry() %}
    {% do bucketwise.registered(scope).update({name: {'kind': kind, 'place': place}}) %}
    {% do registry.additions.append([registry.size + registry.additions | length, '#' ~ scope, '#' ~ name, kind, place]) %}
{% endmacro %}
