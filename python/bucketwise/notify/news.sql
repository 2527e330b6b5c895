{#- All that an owner should have been told, as the fields of News. A `news_id` never changes.
    Any model may be unbuilt or disabled, so each part reads only what is in `built`. -#}
{%- set a_week_ago = bucketwise.timestamp_of_moment(bucketwise.definitions().now - 7 * bucketwise.day_length()) %}
{{ bucketwise.literal_rows({
    'experiment': 'text', 'news_id': 'text', 'is_bad': 'boolean', 'headline': 'text',
    'topic': 'text', 'subject': 'text', 'opening': 'text', 'detail': 'text'
}, []) }}

{%- if 'ab_alerts' in built %}
union all
select
    experiment, 'alert ' || alert_id, true,
    case when kind = 'harm' then metric || ' is worse in ' || variant else 'the sample ratio is broken' end,
    'alert ' || alert_id, '', '', message
from {{ built.ab_alerts }}
where status = 'open' or coalesce(resolved_at, raised_at) > {{ a_week_ago }}

union all
select
    experiment, 'resolved ' || alert_id, false, metric || ' has recovered in ' || variant,
    'resolved ' || alert_id, '', 'No longer so:', message
from {{ built.ab_alerts }}
where resolved_at > {{ a_week_ago }}
{%- endif %}

{%- if 'ab_stored_ticks' in built %}
union all
select distinct
    experiment, 'unwatched ' || metric, false, metric || ' is not monitored',
    'unwatched ' || note, metric, 'The monitor cannot watch {}:', note
from {{ built.ab_stored_ticks }} as entries
inner join ({{ bucketwise.watched_rows() }}) as watched using (experiment, metric)
inner join (select experiment, tick from ({{ bucketwise.latest_ticks(built.ab_stored_ticks) }}) as ticks) as latest using (experiment, tick)
where entry = 'unwatched'
{%- endif %}

{%- if 'ab_health' in built %}
{#- A check that keeps failing is one piece of news, known by the day on which it began to. #}
union all
select
    experiment, 'health ' || check_name || ' ' || subject || ' ' || since, true, 'the check ' || check_name || ' fails',
    'health ' || check_name, subject,
    'The check ' || check_name || ' fails' || case when subject = 'all' then '' else ' for {}' end || ', since ' || since || '.',
    coalesce(detail, '')
from (
    select
        experiment, check_name, subject,
        cast(min(as_of_date) as {{ bucketwise.type_of('text') }}) as since,
        max(case when is_latest then detail end) as detail
    from (
        select
            *,
            max(case when status <> 'fail' then as_of_date end) over (partition by experiment, check_name, subject) as passed_on
        from {{ built.ab_health }}
        {%- if 'ab_experiments' in built %}
        where experiment in (select experiment from {{ built.ab_experiments }} where status <> 'frozen')
        {%- endif %}
    ) as checks
    where passed_on is null or as_of_date > passed_on
    group by experiment, check_name, subject
    having count(case when is_latest then 1 end) > 0
) as failures
{%- endif %}

{%- if 'ab_revisions' in built %}
union all
select
    experiment, 'revision ' || cast(revision as {{ bucketwise.type_of('text') }}), decision = 'do_not_ship',
    'the decision is now ' || decision, 'decision', '', 'As of ' || cast(as_of_date as {{ bucketwise.type_of('text') }})
    || ' the decision is ' || decision || coalesce(', and no longer ' || nullif(earlier, decision), '') || '.', reason
from (
    select
        *,
        lag(decision) over (partition by experiment order by revision) as earlier
    from {{ built.ab_revisions }}
) as revisions
{#- The failing check is the news of an `invalid`. #}
where
    computed_at > {{ a_week_ago }} and decision <> 'invalid'
    and (decision <> coalesce(earlier, 'keep_running') or change like '%variant to ship%')
{%- endif %}

{%- if 'ab_experiments' in built %}
{#- No build has run, so no check can say so. #}
union all
select
    experiment, 'stalled ' || cast(as_of_date as {{ bucketwise.type_of('text') }}), true, 'the results have stopped updating',
    'stalled', '', 'The latest results are of ' || cast(as_of_date as {{ bucketwise.type_of('text') }}) || '.',
    'Check that the scheduled `dbt build` runs, and that it includes this experiment.'
from {{ built.ab_experiments }}
where
    status = 'running' and health <> 'fail'
    and as_of_date < {{ bucketwise.date_of_day(bucketwise.day_of(bucketwise.definitions().now) - 2) }}
{%- endif %}
order by experiment, topic, news_id
