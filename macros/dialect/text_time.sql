{# ISO 8601 text as a moment: UTC unless it has an offset, null if blank, and otherwise an error with `message`. #}
{% macro moment_of_text(sql, message) %}
    {% set text = 'trim(' ~ sql ~ ')' %}
    {{ return('case when ' ~ adapter.dispatch('matches', 'bucketwise')(text, '^[0-9]{4}-[0-9][0-9]?-[0-9][0-9]?[ T][0-9]')
        ~ ' then ' ~ adapter.dispatch('parse_moment', 'bucketwise')(text)
        ~ ' when ' ~ text ~ " <> '' then error(" ~ bucketwise.text(message) ~ ' || ' ~ text ~ ') end') }}
{% endmacro %}

{% macro duckdb__matches(sql, pattern) %}regexp_matches({{ sql }}, '{{ pattern }}'){% endmacro %}

{% macro bigquery__matches(sql, pattern) %}regexp_contains({{ sql }}, '{{ pattern }}'){% endmacro %}

{# A cast to timestamp drops an offset, and a cast to timestamptz takes text without one in the connection's zone. #}
{% macro duckdb__parse_moment(sql) -%}
    case when regexp_matches({{ sql }}, '[ T][0-9:.]+$') then epoch_us(cast({{ sql }} as timestamp)) else epoch_us(cast({{ sql }} as timestamptz)) end
{%- endmacro %}

{# The cast needs seconds, and refuses more than six decimals. #}
{% macro bigquery__parse_moment(sql) -%}
    {%- set with_seconds = 'regexp_replace(' ~ sql ~ ", '([ T][0-9]+:[0-9]+)($|[^0-9:])', '\\\\1:00\\\\2')" -%}
    unix_micros(cast(regexp_replace({{ with_seconds }}, '([.][0-9]{6})[0-9]+', '\\1') as timestamp))
{%- endmacro %}
