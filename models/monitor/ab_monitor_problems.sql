-- depends_on: {{ bucketwise.own_ref('ab_monitor') }}, {{ bucketwise.own_ref('ab_alerts') }}
{% do bucketwise.raise_monitor_problems() if execute %}
select 0 as problems
