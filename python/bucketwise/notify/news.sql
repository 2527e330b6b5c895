{#- All that an owner should have been told: a `news_id` that never changes, a headline and a sentence.
    The monitor and the daily run each make their tables without the other, so either may be missing. -#}
{%- set ticks, health = load_relation(ref('bucketwise', 'ab_stored_ticks')), load_relation(ref('bucketwise', 'ab_health')) %}
{%- if not ticks and not health %}
    {%- do exceptions.raise_compiler_error('There are no alerts or health checks in this target yet. Run `dbt build` first.') %}
{%- endif %}
{%- set a_week_ago = bucketwise.timestamp_of_moment(bucketwise.definitions().now - 7 * bucketwise.day_length()) %}
{{ bucketwise.literal_rows({'experiment': 'text', 'news_id': 'text', 'is_bad': 'boolean', 'headline': 'text', 'sentence': 'text'}, []) }}

{%- if ticks %}
union all
select
    experiment, 'alert ' || alert_id, true,
    case when kind = 'harm' then metric || ' is worse in ' || variant else 'the sample ratio is broken' end,
    message
from {{ ref('bucketwise', 'ab_alerts') }}
where status = 'open' or coalesce(resolved_at, raised_at) > {{ a_week_ago }}

union all
select experiment, 'resolved ' || alert_id, false, metric || ' has recovered in ' || variant, 'No longer so: ' || message
from {{ ref('bucketwise', 'ab_alerts') }}
where resolved_at > {{ a_week_ago }}

union all
select distinct
    experiment, 'unwatched ' || metric, false, metric || ' is not monitored',
    'The monitor cannot watch ' || metric || ': ' || note
from {{ ticks }} as entries
inner join ({{ bucketwise.watched_rows() }}) as watched using (experiment, metric)
inner join (select experiment, tick from ({{ bucketwise.latest_ticks(ticks) }}) as ticks) as latest using (experiment, tick)
where entry = 'unwatched'
{%- endif %}

{%- if health %}
{#- A check that keeps failing is one piece of news, known by the day on which it began to. #}
union all
select
    experiment, 'health ' || check_name || ' ' || subject || ' ' || since, true, 'the check ' || check_name || ' fails',
    'The check ' || check_name || ' fails' || case when subject = 'all' then '' else ' for ' || subject end
    || ', since ' || since || '. ' || coalesce(detail, '')
from (
    select
        experiment, check_name, subject,
        cast(min(as_of_date) as {{ bucketwise.type_of('text') }}) as since,
        max(case when is_latest then detail end) as detail
    from (
        select
            *,
            max(case when status <> 'fail' then as_of_date end) over (partition by experiment, check_name, subject) as passed_on
        from {{ health }}
        where experiment in (select experiment from {{ ref('bucketwise', 'ab_experiments') }} where status <> 'frozen')
    ) as checks
    where passed_on is null or as_of_date > passed_on
    group by experiment, check_name, subject
    having count(case when is_latest then 1 end) > 0
) as failures
{%- endif %}
order by experiment, news_id
