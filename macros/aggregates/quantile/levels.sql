{# Ends in `levels`: each series' quantile on each day, with what gives its error. #}
{% macro find_levels(plan, pass, stages) %}
    {% set groups, sum = pass.groups | join(', '), pass.sums[0] %}
    {% set coarse_bin = bucketwise._coarse_bin('bin') %}
    {% call bucketwise.stage(stages, 'binned') %}
        select
            {{ groups }}, bucket, day,
            {{ sum.partials.amount.name }} as amount, {{ sum.partials.bin.name }} as bin
        from counted
        where {{ sum.partials.amount.name }} is not null
    {% endcall %}

    {% call bucketwise.stage(stages, 'series_segments') %}
        select distinct series, last_day, {{ groups }}
        from {{ plan.relations.slices }}
        where row_slice {{ '<>' if pass.slicings else '=' }} 0 and computation_id in ({{ pass.readers | join(', ') }})
    {% endcall %}

    {% call bucketwise.stage(stages, 'coarse', is_reused=true) %}
        {{ bucketwise._histogram(pass, coarse_bin, 'binned') }}
    {% endcall %}

    {% call bucketwise.stage(stages, 'series_days') %}
        select spans.series, days.n as day
        from (
            select series, min(coarse.day) as first_day, max(series_segments.last_day) as last_day
            from coarse inner join series_segments using (series)
            group by series
        ) as spans
        cross join ({{ bucketwise.integers(plan.first_day, plan.last_day) }}) as days
        where days.n between spans.first_day and spans.last_day
    {% endcall %}

    {% do bucketwise.locate_ranks(stages, 'coarse', sum.term.q) %}
    {% call bucketwise.stage(stages, 'wanted') %}
        select distinct series, bin as coarse_bin from coarse_ranks
    {% endcall %}

    {% set wanted_rows %}
            binned
            inner join (
                select distinct {{ groups }}, coarse_bin from wanted inner join series_segments using (series)
            ) as wanted_bins using ({{ groups }})
            where {{ coarse_bin }} = coarse_bin
    {% endset %}
    {% call bucketwise.stage(stages, 'fine') %}
        {{ bucketwise._histogram(pass, 'bin', wanted_rows | trim) }}
    {% endcall %}

    {% call bucketwise.stage(stages, 'refined') %}
        select fine.* from fine
        inner join wanted on fine.series = wanted.series and {{ bucketwise._coarse_bin('fine.bin') }} = wanted.coarse_bin
        union all
        select coarse.* from coarse
        left join wanted on coarse.series = wanted.series and coarse.bin = wanted.coarse_bin
        where wanted.series is null
    {% endcall %}

    {% do bucketwise.locate_ranks(stages, 'refined', sum.term.q) %}
    {% call bucketwise.stage(stages, 'targets') %}
        select
            series, day, target,
            min(value_below) + min(place - floor(place)) * (max(value_above) - min(value_below)) as amount,
            min(margin) as margin,
            max(tied_share) as tied_share
        from refined_ranks
        group by series, day, target
    {% endcall %}

    {% call bucketwise.stage(stages, 'levels', is_reused=true) %}
        select
            series, day,
            min(case when target = 0 then amount end) as cut,
            min(case when target = -1 then amount end) as low,
            min(case when target = 1 then amount end) as high,
            min(case when target = 0 then 2 * margin end) as share_between,
            min(case when target = 0 then tied_share end) as tied_share,
            min(case when target = 2 then amount end) as of_day
        from targets
        group by series, day
    {% endcall %}
{% endmacro %}


{# The first of the fine bins that make one coarse bin. #}
{% macro _coarse_bin(bin) %}
    {% set fine_bins = 64 %}
    {{ return(bucketwise.quotient(bin, fine_bins) ~ ' * ' ~ fine_bins) }}
{% endmacro %}


{# Rows by series, day and bin, with each bin's least and greatest value. They are counted by
   segment first, which is fewer. #}
{% macro _histogram(pass, bin, rows) -%}
        select series, day, bin, sum(row_count) as row_count, min(lowest) as lowest, max(highest) as highest
        from (
            select
                {{ pass.groups | join(', ') }}, day, {{ bin }} as bin,
                count(*) as row_count, min(amount) as lowest, max(amount) as highest
            from {{ rows }}
            group by {{ range(1, pass.groups | length + 3) | join(', ') }}
        ) as by_segment
        inner join series_segments using ({{ pass.groups | join(', ') }})
        group by series, day, bin
{%- endmacro %}
