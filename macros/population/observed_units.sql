{# A population with no experiment: whoever has a row in the plan's one assignment table, from their
   first. They make one arm and one cell. Returns the stages that hold its cells and its units.

   `condition` is a further filter on the table's rows. `bucket` and `is_in` are SQL over `unit_id`. #}
{% macro observed_units(plan, condition, bucket, is_in) %}
    {% set experiment, table, stages = plan.experiments[0], plan.assignments[0], [] %}
    {% call bucketwise.stage(stages, 'ab_cells') %}
        select {{ experiment.computation_id }} as computation_id, 1 as cell, 0 as arm
    {% endcall %}

    {% call bucketwise.stage(stages, plan.relations.units, is_reused=true) %}
        select
            unit_id, min(seen_at) as entered_at, {{ bucket }} as bucket,
            {{ experiment.computation_id }} as computation_id, 1 as cell,
            true as is_counted, false as has_many_variants, false as has_unknown_variant
        from (
            select
                {{ bucketwise.read_as('id', table, table.unit_id, plan.id_kind) }} as unit_id,
                coalesce({{ bucketwise.table_moment(plan, table) }}, {{ experiment.start }}) as seen_at
            from {{ table.relation }}
            where
                {{ bucketwise.table_filter(table, [[experiment.first_day, experiment.last_day]]) }}
                and {{ bucketwise.only_where(table, condition, 'true') }}
        ) as population
        where unit_id is not null and {{ is_in }}
        group by unit_id
    {% endcall %}
    {{ return(stages) }}
{% endmacro %}
