{# A quantile of one observation, for each series (a slice of one arm) and day.

   Values fall into bins 0.1% wide, which make coarse bins by the 64. A coarse histogram shows where each wanted rank
   lies, and only there are the fine bins counted. Each bucket then gets its rows, and those at or below the arm's
   quantile: a ratio that is tested like any other, and that carries the correlation between one unit's rows.
   The arm's own figures go in bucket -1. #}
{% macro quantile_pass(run, pass) -%}
{%- set amount = bucketwise.column_name(pass.sums[0].observations[0], 'value') %}
{%- set bin -%}
    2097152 + cast(sign({{ amount }}) * (1048576 + floor(ln(greatest(least(abs({{ amount }}), 1e300), 1e-300)) * 1001)) as {{ bucketwise.type_of('integer') }})
{%- endset %}
{%- set measures = [{'name': 'amount', 'sql': amount, 'window': pass.sums[0].window}, {'name': 'bin', 'sql': bin}] %}
{%- set segment = 'segment, row_slice' if pass.slicings else 'segment' -%}
-- Quantile {{ pass.q }}{{ ', by fact dimensions' if pass.slicings }}
with {{ bucketwise.counted_rows(run, pass, measures) }},

series_segments as (
    select distinct series, last_day, {{ segment }}
    from {{ run.relations.slices }}
    where {{ 'row_slice <> 0' if pass.slicings else 'row_slice = 0' }} and computation_id in ({{ pass.ids | join(', ') }})
),

binned as (
    select {{ segment }}, bucket, day, amount, bin
    from counted
    where amount is not null
),

coarse as ( -- computed once
    {{ bucketwise.histogram(segment, bucketwise.quotient('bin', 64) ~ ' * 64') | indent(4) }}
),

series_days as (
    select spans.series, days.n as day
    from (
        select series, min(coarse.day) as first_day, max(series_segments.last_day) as last_day
        from coarse inner join series_segments using (series)
        group by series
    ) as spans
    cross join ({{ bucketwise.integers(run.first_day, run.last_day) }}) as days
    where days.n between spans.first_day and spans.last_day
),

wanted as (
    select distinct series, bin as coarse_bin
    from (
        {{ bucketwise.locate_ranks('coarse', pass.q) | indent(8) }}
    ) as located
),

fine as (
    {{ bucketwise.histogram(segment, 'bin', only_wanted=true) | indent(4) }}
),

refined as (
    select fine.* from fine
    inner join wanted on fine.series = wanted.series and {{ bucketwise.quotient('fine.bin', 64) }} * 64 = wanted.coarse_bin
    union all
    select coarse.* from coarse
    left join wanted on coarse.series = wanted.series and coarse.bin = wanted.coarse_bin
    where wanted.series is null
),

targets as (
    select
        series, day, target,
        min(value_below) + min(place - floor(place)) * (max(value_above) - min(value_below)) as amount,
        min(margin) as margin,
        max(tied_share) as tied_share
    from (
        {{ bucketwise.locate_ranks('refined', pass.q) | indent(8) }}
    ) as located
    group by series, day, target
),

levels as ( -- computed once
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
),

cuts as (
    select
        series, day, cut,
        lag(cut) over (partition by series order by day) as previous_cut,
        min(cut) over later as lowest_cut,
        max(cut) over later as highest_cut
    from levels
    window later as (partition by series order by day rows between current row and unbounded following)
),

-- `distinct` makes this one step, or the rows may be joined to every series' cut for their day first.
segment_cuts as (
    select distinct {{ segment }}, series, day, cut, lowest_cut, highest_cut
    from cuts inner join series_segments using (series)
),

-- A row is contested if the quantile moves past it on a later day.
tallies as (
    select
        series, binned.bucket, day,
        case when binned.amount > cuts.lowest_cut and binned.amount <= cuts.highest_cut then binned.amount end as contested,
        count(case when binned.amount <= cuts.cut then 1 end) as rows_below,
        count(*) as row_count
    from binned
    inner join segment_cuts as cuts using ({{ segment }}, day)
    group by 1, 2, 3, 4
),

changes as (
    select series, bucket, day, rows_below, row_count from tallies
    union all
    select tallies.series, tallies.bucket, cuts.day, case when tallies.contested <= cuts.cut then 1 else -1 end * tallies.row_count, 0
    from tallies
    inner join cuts on tallies.series = cuts.series and tallies.day < cuts.day
    where tallies.contested is not null and (tallies.contested <= cuts.cut) <> (tallies.contested <= cuts.previous_cut)
),

figures as (
    select
        series, day, bucket, sum(rows_below) as sum_0, sum(row_count) as sum_1,
        null as sum_2, null as sum_3, null as sum_4, null as sum_5, null as sum_6, null as sum_7
    from changes
    group by series, day, bucket
    union all
    select series, day, -1, null, null, cut, low, high, share_between, tied_share, of_day from levels
)

{{ bucketwise.block_rows(run, pass, 'figures', 8) }}
{%- endmacro %}


{# Rows by series, day and bin, with each bin's least and greatest value. Counted by segment first, which is fewer. #}
{% macro histogram(segment, bin, only_wanted=false) -%}
select series, day, bin, sum(row_count) as row_count, min(lowest) as lowest, max(highest) as highest
from (
    select {{ segment }}, day, {{ bin }} as bin, count(*) as row_count, min(amount) as lowest, max(amount) as highest
    from binned
    {%- if only_wanted %}
    inner join (select distinct {{ segment }}, coarse_bin from wanted inner join series_segments using (series)) as wanted_bins using ({{ segment }})
    where {{ bucketwise.quotient('bin', 64) }} * 64 = coarse_bin
    {%- endif %}
    group by {{ range(1, segment.split(',') | length + 3) | join(', ') }}
) as by_segment
inner join series_segments using ({{ segment }})
group by series, day, bin
{%- endmacro %}
