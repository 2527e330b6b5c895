{# Stops the computing of each experiment whose stored results came from days that a table no longer has.

   In a sparse table one voided order can empty a day, and that must not stop a live experiment for good. So until it
   is frozen, a handful of rows is a correction, unless the oldest day is among them, as it is when data expires. #}
{% macro keep_where_days_are_lost() %}
    {% set stored = bucketwise.stored_experiments() %}
    {% set rows = [] %}
    {% for experiment in bucketwise.current_run().experiments if experiment.name in stored %}
        {% for use in bucketwise.covered_tables(bucketwise.current_run(), experiment) if use.role != 'assignment' %}
            {# UTC days may begin a day sooner, and the last may be cut short. #}
            {% do rows.append([experiment.computation_id, stored[experiment.name].computation_id, use.in_utc, use.table.name,
                use.origin, use.first_day - use.in_utc, experiment.last_day - use.in_utc,
                1 if stored[experiment.name].is_frozen else 5]) %}
        {% endfor %}
    {% endfor %}
    {% set sql %}
        with needed as (
            {{ bucketwise.literal_rows({'computation_id': 'integer', 'stored_id': 'integer', 'in_utc': 'boolean', 'subject': 'text',
                'origin': 'text', 'first_day': 'integer', 'last_day': 'integer', 'telling_rows': 'integer'}, rows) }}
        ),

        days as (
            select
                needed.computation_id, needed.subject, needed.in_utc, needed.telling_rows, had.day, had.row_count,
                has.origin is null as is_lost,
                row_number() over (partition by needed.computation_id, needed.origin order by had.day) = 1 as is_oldest
            from needed
            inner join {{ this }} as had
                on needed.stored_id = had.computation_id and needed.origin = had.origin
            left join {{ this }} as has
                on needed.computation_id = has.computation_id and had.origin = has.origin and coalesce(had.day, -1) = coalesce(has.day, -1)
            where coalesce(had.day, needed.first_day) between needed.first_day and needed.last_day
        )

        select computation_id, subject, in_utc, count(day) as day_count, min(day) as first_day
        from days
        where is_lost
        group by 1, 2, 3
        having max(is_oldest) or sum(row_count) >= min(telling_rows)
        order by 1, 2, 3
    {% endset %}

    {% set losses = {} %}
    {% for computation_id, table, in_utc, days, first_day in (run_query(sql).rows if rows else []) %}
        {% do losses.setdefault(computation_id | int, {}).setdefault(table, table ~ ' has lost '
            ~ (days ~ ' UTC' * (in_utc | int) ~ (' day' if days == 1 else ' days') ~ ' from ' ~ bucketwise.iso_date(first_day | int) if days else 'all its rows')) %}
    {% endfor %}
    {% if losses %}
        {% call statement('keep') %}
            update {{ bucketwise.own_relation('ab_plan') }}
            set action = 'kept', kept_because = case computation_id
                {%- for computation_id, tables in losses.items() %}
                when {{ computation_id }} then {{ bucketwise.text(tables.values() | join(' and ')) }}
                {%- endfor %} end
            where computation_id in ({{ losses | join(', ') }})
        {% endcall %}
    {% endif %}
{% endmacro %}
