{# Adds the stage HISTOGRAM_ranks: the bins that hold each wanted rank, by series and day, with the
   values on either side of the rank.

   target 0       the quantile q of all rows so far
   target -1, 1   the quantiles at q - margin and q + margin, which give the distribution's slope
   target 2       the quantile q of that day's rows alone

   Within a bin, values are taken to be evenly spread between its least and greatest. That fails
   where they crowd together, so a bin's rows count as tied as far as they leave its width unfilled. #}
{% macro locate_ranks(stages, histogram, q) %}
    {% set so_far = 'over (partition by series, bin order by day rows between unbounded preceding and current row)' %}
    {% set below = 'over (partition by series, day order by bin rows between unbounded preceding and current row)' %}
    {% set whole = below | replace('current row', 'unbounded following') %}
    {% set inner = [] %}
    {% call bucketwise.stage(inner, 'grid') %}
        select
            series, day, bin,
            counts.row_count, counts.lowest, counts.highest,
            sum(counts.row_count) {{ so_far }} as row_count_so_far,
            min(counts.lowest) {{ so_far }} as lowest_so_far,
            max(counts.highest) {{ so_far }} as highest_so_far
        from (select distinct series, bin from {{ histogram }}) as bins
        inner join series_days using (series)
        left join {{ histogram }} as counts using (series, day, bin)
    {% endcall %}

    {% call bucketwise.stage(inner, 'ranked') %}
        select
            *,
            sum(row_count) {{ below }} - row_count as first_rank,
            sum(row_count) {{ whole }} as total,
            sum(row_count_so_far) {{ below }} - row_count_so_far as first_rank_so_far,
            sum(row_count_so_far) {{ whole }} as total_so_far
        from grid
        where row_count_so_far > 0
    {% endcall %}

    {% set float = bucketwise.type_of('float') %}
    {% call bucketwise.stage(inner, 'aimed') %}
        select
            series, day, bin, targets.n as target,
            least(
                {{ 1.5 * (q * (1 - q)) ** (2 / 3) }} * pow(cast(total_so_far as {{ float }}), {{ -1 / 3 }}),
                {{ [q, 1 - q] | min / 2 }}
            ) as margin
            {%- for name in ['row_count', 'lowest', 'highest', 'first_rank', 'total'] %},
            cast(case when targets.n = 2 then {{ name }} else {{ name }}_so_far end as {{ float }}) as {{ name }}
            {%- endfor %}
        from ranked
        cross join ({{ bucketwise.integers(-1, 2) }}) as targets
    {% endcall %}

    {% call bucketwise.stage(inner, 'placed') %}
        select *, ({{ q }} + case when target = 2 then 0 else target * margin end) * (total - 1) as place
        from aimed
    {% endcall %}

    {% call bucketwise.stage(stages, histogram ~ '_ranks', inner=inner) %}
        select
            series, day, bin, target, margin, place,
            case
                when row_count > 1 then row_count / total
                    * (1 - 1001 * (highest - lowest) / greatest(abs(lowest), abs(highest), 1e-300))
                else 0
            end as tied_share,
            lowest + (highest - lowest) * greatest(floor(place) - first_rank, 0)
                / greatest(row_count - 1, 1) as value_below,
            highest - (highest - lowest) * greatest(first_rank + row_count - 1 - ceil(place), 0)
                / greatest(row_count - 1, 1) as value_above
        from placed
        where first_rank <= ceil(place) and first_rank + row_count > floor(place)
    {% endcall %}
{% endmacro %}
