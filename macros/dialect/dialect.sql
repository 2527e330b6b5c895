{# The warehouse's version of a macro. dbt looks in the user's project first, so without the
   prefix their own `default__percentile` would take the place of ours. #}
{% macro dialect(name) %}
    {# Remembered, since dispatch is slow. It goes by another name, or dbt's parser would insist
       on a constant argument. #}
    {% set found, dispatch = bucketwise.cache().setdefault('dialect', {}), adapter.dispatch %}
    {% do found.update({name: dispatch('ab_' ~ name, 'bucketwise').macro.unique_id.split('.')}) if name not in found %}
    {% set _, package, macro = found[name] %}
    {{ return(context[package][macro]) }}
{% endmacro %}
