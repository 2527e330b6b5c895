{# A quantile of one observation's rows, for each series (a slice of one arm) and day.

   Values fall into bins 0.1% wide. A coarse histogram shows where each wanted rank lies, and only
   there are the fine bins counted. Each bucket then gets its rows, and those at or below the arm's
   quantile: a ratio that is tested like any other, and that carries the correlation between one
   unit's rows. The arm's own figures, its `quantile_levels`, go in bucket -1. #}
{% macro aggregate_quantile(term, row) %}
    {% set bin = '2097152 + cast(sign({0}) * (1048576 + floor(ln(greatest(least(abs({0}), 1e300), 1e-300)) * 1001)) as {1})' %}
    {{ return({
        'partials': {
            'amount': (row.value, 'min'),
            'bin': (bin.format(row.value, bucketwise.type_of('integer')), 'min'),
        },
        'steps': ['read_rows', 'join_members', 'find_levels', 'count_rows_below'],
        'width': 2 + bucketwise._quantile_levels() | length,
        'can_be_monitored': true,
    }) }}
{% endmacro %}


{# They follow the two sums, in this order. Part of the stored format. #}
{% macro _quantile_levels() %}
    {{ return(['cut', 'low', 'high', 'share_between', 'tied_share', 'of_day']) }}
{% endmacro %}


{% macro count_rows_below(plan, pass, stages) %}
    {% set groups = pass.groups | join(', ') %}
    {% set later = 'over (partition by series order by day rows between current row and unbounded following)' %}
    {% call bucketwise.stage(stages, 'cuts') %}
        select
            series, day, cut,
            lag(cut) over (partition by series order by day) as previous_cut,
            min(cut) {{ later }} as lowest_cut,
            max(cut) {{ later }} as highest_cut
        from levels
    {% endcall %}

    {# `distinct` makes this one step, or rows may be joined to every series' cut for their day first. #}
    {% call bucketwise.stage(stages, 'segment_cuts') %}
        select distinct {{ groups }}, series, day, cut, lowest_cut, highest_cut
        from cuts inner join series_segments using (series)
    {% endcall %}

    {# A row is contested if the quantile moves past it on a later day. #}
    {% call bucketwise.stage(stages, 'tallies') %}
        select
            series, bucket, day,
            case when amount > lowest_cut and amount <= highest_cut then amount end as contested,
            count(case when amount <= cut then 1 end) as rows_below,
            count(*) as row_count
        from binned
        inner join segment_cuts using ({{ groups }}, day)
        group by 1, 2, 3, 4
    {% endcall %}

    {% call bucketwise.stage(stages, 'changes') %}
        select series, bucket, day, rows_below, row_count from tallies
        union all
        select
            tallies.series, tallies.bucket, cuts.day,
            case when tallies.contested <= cuts.cut then 1 else -1 end * tallies.row_count, 0
        from tallies
        inner join cuts on tallies.series = cuts.series and tallies.day < cuts.day
        where
            tallies.contested is not null
            and (tallies.contested <= cuts.cut) <> (tallies.contested <= cuts.previous_cut)
    {% endcall %}

    {% call bucketwise.stage(stages, 'figures') %}
        select
            series, day, bucket, sum(rows_below) as sum_0, sum(row_count) as sum_1
            {%- for level in bucketwise._quantile_levels() %}, null as sum_{{ loop.index + 1 }}{% endfor %}
        from changes
        group by series, day, bucket
        union all
        select series, day, -1, null, null, {{ bucketwise._quantile_levels() | join(', ') }}
        from levels
    {% endcall %}
{% endmacro %}
