{{ config(severity='warn') }}

{#- A frozen experiment was reported by the run that froze it, and is not reported again every day. -#}
{%- set failures %}
select health.experiment, health.check_name, health.subject, health.detail
from {{ bucketwise.own_ref('ab_health') }} as health
inner join {{ bucketwise.upstream('ab_plan') }} as scheduled
    on health.experiment = scheduled.experiment
where health.is_latest and health.status = 'fail' and scheduled.action <> 'frozen'
{%- endset %}

{#- dbt itself prints only the number of failing rows. -#}
{%- if execute and flags.WHICH in ('build', 'test', 'retry') %}
    {%- for experiment, check_name, _, detail in run_query(failures ~ ' order by 1, 2, 3') %}
        {%- do log('bucketwise: experiment ' ~ experiment ~ ' fails ' ~ check_name ~ '. ' ~ detail, info=true) %}
    {%- endfor %}
{%- endif %}

{{ failures }}
