{# `expired`: the days of `compared` that a table has lost to its retention.

   Expiry takes the oldest rows and spares the newest, while a correction takes from all days alike.
   So a day is gone if it has lost clearly more than the newest has, and expired if all before it are
   gone too. The day after those is expired if its first hours alone have been cut off. #}
{% macro find_expired_days(stages) %}
    {% call bucketwise.stage(stages, 'shares') %}
        select
            source, day, had, row_count as has, differs, was_expired, begins_later,
            had * least(first_value(share) over (partition by source order by day desc), 1) as expected,
            1 - share > 2 * (1 - lead(share, 1, 1) over (partition by source order by day)) as lost_more_than_next
        from (
            select *, cast(row_count as {{ bucketwise.type_of('float') }}) / had as share
            from compared
            where had > 0 and day > 0
        ) as filled
    {% endcall %}

    {% call bucketwise.stage(stages, 'losses') %}
        select
            *,
            has <= had and differs and (
                was_expired or has = 0 or 2 * has < expected
                or expected - has >= greatest(0.2 * expected, 3 * sqrt(expected), 20)
            ) as is_gone,
            has < had and begins_later and lost_more_than_next as is_cut
        from shares
    {% endcall %}

    {% call bucketwise.stage(stages, 'expired') %}
        select source, day
        from (
            select
                *,
                min(day) over (partition by source) as first_compared,
                min(case when not is_gone then day end) over (partition by source) as first_left
            from losses
        ) as ordered
        inner join (
            select source, min(day) as oldest from recorded where row_count > 0 group by source
        ) as beginnings using (source)
        where
            first_left is null or day < first_left
            or (day = first_left and is_cut and (day > first_compared or day = oldest))
    {% endcall %}
{% endmacro %}
