{# `fact_rows` for "n or more rows" of one observation, with no running total for each experiment.

   A row is the nth since an entry if the row n - 1 before it is at or after that entry, and the one before that is not.
   NAME and NAME_before are those two rows' times. #}
{% macro nth_rows(run, pass, measures) -%}
raw_rows as (
    {{ bucketwise.fact_rows(run, pass, []) | indent(4) }}
),

fact_rows as (
    select *
    from (
        select
            *
            {%- for measure in measures %},
            lag(happened_at, {{ measure.nth - 1 }}) over in_time as {{ measure.name }},
            lag(happened_at, {{ measure.nth }}, 0) over in_time as {{ measure.name }}_before
            {%- endfor %}
        from raw_rows
        window in_time as (partition by {{ (['unit_id'] + bucketwise.pass_keys(pass)) | join(', ') }} order by happened_at)
    ) as lagged
    where {{ (measures | min(attribute='nth')).name }} is not null
)
{%- endmacro %}
