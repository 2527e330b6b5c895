{# Raise this when a stored table changes shape or meaning, and migrate the rows of earlier versions. #}
{% macro format_version() %}{{ return(1) }}{% endmacro %}


{% macro refuse_later_format(relation, version) %}
    {% if version > bucketwise.format_version() %}
        {% do exceptions.raise_compiler_error('bucketwise: ' ~ relation ~ ' was written by a later release, in format '
            ~ version ~ '. This one reads format ' ~ bucketwise.format_version() ~ '. Upgrade bucketwise.') %}
    {% endif %}
{% endmacro %}


{% macro latest_ids(experiments) -%}
    (select max(computation_id) from {{ experiments }} group by experiment)
{%- endmacro %}


{# Each experiment's latest published computation, as it was when the run began. #}
{% macro stored_experiments() %}
    {% set cache = bucketwise.cache() %}
    {% if 'stored' not in cache %}
        {% set relation = bucketwise.existing(bucketwise.own_relation('ab_stored_experiments')) %}
        {% set stored = {} %}
        {% for row in (run_query('select * from ' ~ relation ~ ' order by computation_id').rows if relation else []) %}
            {% do bucketwise.refuse_later_format(relation, row['format_version']) %}
            {% do stored.update({row['experiment']: {
                'computation_id': row['computation_id'] | int,
                'last_day': row['last_day'] | int,
                'settings_hash': row['settings_hash'],
                'definition_hash': row['definition_hash'],
                'is_frozen': row['is_frozen'],
            }}) %}
        {% endfor %}
        {% do cache.update(stored=stored) %}
    {% endif %}
    {{ return(cache.stored) }}
{% endmacro %}


{# The computations that readers see: the latest of each experiment that is in the YAML and has begun. #}
{% macro published() -%}
{%- set experiments = bucketwise.public_ref('ab_stored_experiments') -%}
select
    stored.experiment,
    stored.computation_id,
    stored.last_day,
    stored.is_frozen,
    stored.computed_at,
    planned.action in ('frozen', 'kept') and stored.definition_hash <> planned.definition_hash as is_stale,
    planned.kept_because,
    planned.blocked_by
from {{ experiments }} as stored
inner join {{ bucketwise.public_ref('ab_plan') }} as planned on stored.experiment = planned.experiment
where planned.action <> 'waiting' and stored.computation_id in {{ bucketwise.latest_ids(experiments) }}
{%- endmacro %}
