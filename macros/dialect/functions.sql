{# The first 8 hex digits of md5, as an integer. #}
{% macro hash32(sql) %}
    {{ return(bucketwise.dialect('hash32')(sql)) }}
{% endmacro %}

{% macro duckdb__ab_hash32(sql) %}cast('0x' || substr(md5({{ sql }}), 1, 8) as bigint){% endmacro %}

{% macro bigquery__ab_hash32(sql) %}cast('0x' || substr(to_hex(md5({{ sql }})), 1, 8) as int64){% endmacro %}


{# Division of non-negative integers, rounded down. #}
{% macro quotient(dividend, divisor) %}
    {{ return(bucketwise.dialect('quotient')(dividend, divisor)) }}
{% endmacro %}

{% macro duckdb__ab_quotient(dividend, divisor) %}divide({{ dividend }}, {{ divisor }}){% endmacro %}

{% macro bigquery__ab_quotient(dividend, divisor) %}div({{ dividend }}, {{ divisor }}){% endmacro %}


{% macro is_nan(sql) %}
    {{ return(bucketwise.dialect('is_nan')(sql)) }}
{% endmacro %}

{% macro duckdb__ab_is_nan(sql) %}isnan({{ sql }}){% endmacro %}

{% macro bigquery__ab_is_nan(sql) %}is_nan({{ sql }}){% endmacro %}


{# Aggregate: the `code` (an integer below 2^32) of the row with the least `moment`; of tied rows, the least code. #}
{% macro earliest(code, moment) %}
    {{ return(bucketwise.dialect('earliest')(code, moment)) }}
{% endmacro %}

{% macro duckdb__ab_earliest(code, moment) -%}
    cast(min((cast({{ moment }} as hugeint) << 32) + {{ code }}) & 4294967295 as bigint)
{%- endmacro %}

{% macro bigquery__ab_earliest(code, moment) -%}
    array_agg({{ code }} order by {{ moment }}, {{ code }} limit 1)[offset(0)]
{%- endmacro %}


{# Window function: the exact percentile, interpolated, of the values that are not null. #}
{% macro percentile(sql, share) %}
    {{ return(bucketwise.dialect('percentile')(sql, share)) }}
{% endmacro %}

{% macro duckdb__ab_percentile(sql, share) %}quantile_cont({{ sql }}, {{ share }}){% endmacro %}

{% macro bigquery__ab_percentile(sql, share) %}percentile_cont({{ sql }}, {{ share }}){% endmacro %}


{# Whether a regular expression is found in the text. #}
{% macro matches(sql, pattern) %}
    {{ return(bucketwise.dialect('matches')(sql, bucketwise.text(pattern))) }}
{% endmacro %}

{% macro duckdb__ab_matches(sql, pattern) %}regexp_matches({{ sql }}, {{ pattern }}){% endmacro %}

{% macro bigquery__ab_matches(sql, pattern) %}regexp_contains({{ sql }}, {{ pattern }}){% endmacro %}
