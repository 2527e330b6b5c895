{# For `bucketwise plan`: recent history by day and bucket.
   The daily run's 200 buckets would leave a variance, and so a sample size, uncertain by a tenth. #}
{% macro history_query(question, buckets) %}
    {% set run = bucketwise.recent_run(question) %}
    {% set id = 'cast(unit_id as ' ~ bucketwise.type_of('text') ~ ')' %}
    {% set sql %}
{{ bucketwise.made_up_sums(run, 'mod(' ~ bucketwise.hash32("'plan:' || " ~ id) ~ ', ' ~ buckets ~ ')') }}

select day, bucket, {{ bucketwise.column_totals(run) }}
from sums
group by day, bucket
    {% endset %}
    {{ return(bucketwise.made_up_answer(run, sql)) }}
{% endmacro %}


{# For `bucketwise find-seed`: the recent history of the units in an experiment's slots, by seed and variant.
   It tries the seeds below `seeds`, and the present one. #}
{% macro seed_query(question, name, seeds) %}
    {% set experiment = bucketwise.definitions().experiments[name] %}
    {% set run = bucketwise.recent_run(question) %}
    {% set text = bucketwise.type_of('text') %}
    {% set id = 'cast(unit_id as ' ~ text ~ ')' %}
    {# Each unit is a bucket of its own. Numbering them in one window would sort them all on one worker. #}
    {% set hash = bucketwise.hash32(id) %}
    {% set number = hash ~ ' * 1024 + row_number() over (partition by ' ~ hash ~ ' order by unit_id)' %}
    {% set sql %}
{{ bucketwise.made_up_sums(run, number, bucketwise.is_in_traffic(experiment, id)) }},

unit_sums as (
    select {{ id }} as id, {{ bucketwise.column_totals(run) }}
    from sums
    inner join ab_units using (bucket)
    group by 1
),

seeds as (
    select n as seed, cast(n as {{ text }}) as salt
    from ({{ bucketwise.integers(0, seeds - 1) }} union distinct select {{ experiment.assign.seed }}) as numbers
)

select
    seed,
    {{ bucketwise.draw_variant(experiment, 'id', 'salt') }} as variant,
    {{ bucketwise.column_totals(run) }}
from unit_sums
cross join seeds
group by 1, 2
    {% endset %}
    {{ return(bucketwise.made_up_answer(run, sql)) }}
{% endmacro %}


{% macro made_up_answer(run, sql) %}
    {{ return({
        'sums': bucketwise.staged(sql),
        'layouts': bucketwise.layout_rows(run),
        'first_day': run.experiment.first_day,
        'last_day': run.experiment.last_day,
        'pre_period_days': run.experiment.first_day - run.reach,
    }) }}
{% endmacro %}
