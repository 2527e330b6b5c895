{# The first 8 hex digits of md5, as an integer. #}
{% macro hash32(sql) %}
    {{ return(adapter.dispatch('hash32', 'bucketwise')(sql)) }}
{% endmacro %}

{% macro duckdb__hash32(sql) %}cast('0x' || substr(md5({{ sql }}), 1, 8) as bigint){% endmacro %}

{% macro bigquery__hash32(sql) %}cast('0x' || substr(to_hex(md5({{ sql }})), 1, 8) as int64){% endmacro %}


{# Division of non-negative integers, rounded down. #}
{% macro quotient(dividend, divisor) %}
    {{ return(adapter.dispatch('quotient', 'bucketwise')(dividend, divisor)) }}
{% endmacro %}

{% macro duckdb__quotient(dividend, divisor) %}divide({{ dividend }}, {{ divisor }}){% endmacro %}

{% macro bigquery__quotient(dividend, divisor) %}div({{ dividend }}, {{ divisor }}){% endmacro %}


{% macro is_nan(sql) %}
    {{ return(adapter.dispatch('is_nan', 'bucketwise')(sql)) }}
{% endmacro %}

{% macro duckdb__is_nan(sql) %}isnan({{ sql }}){% endmacro %}

{% macro bigquery__is_nan(sql) %}is_nan({{ sql }}){% endmacro %}


{# Aggregate: the `code` (an integer below 2^32) of the row with the least `moment`; of tied rows, the least code. #}
{% macro earliest(code, moment) %}
    {{ return(adapter.dispatch('earliest', 'bucketwise')(code, moment)) }}
{% endmacro %}

{% macro duckdb__earliest(code, moment) -%}
    cast(min((cast({{ moment }} as hugeint) << 32) + {{ code }}) & 4294967295 as bigint)
{%- endmacro %}

{% macro bigquery__earliest(code, moment) -%}
    array_agg({{ code }} order by {{ moment }}, {{ code }} limit 1)[offset(0)]
{%- endmacro %}


{# Window function: the exact percentile, interpolated, of the values that are not null. #}
{% macro percentile(sql, share) %}
    {{ return(adapter.dispatch('percentile', 'bucketwise')(sql, share)) }}
{% endmacro %}

{% macro duckdb__percentile(sql, share) %}quantile_cont({{ sql }}, {{ share }}){% endmacro %}

{% macro bigquery__percentile(sql, share) %}percentile_cont({{ sql }}, {{ share }}){% endmacro %}
