-- depends_on: {{ bucketwise.own_ref('ab_coverage') }}
{% if execute %}
with cells as (
    {{ bucketwise.cells(bucketwise.current_run()) | indent(4) }}
)

select * from cells
where
    computation_id in (
        select computation_id from {{ bucketwise.own_relation('ab_plan') }}
        where action = 'compute'
    )
{% endif %}
