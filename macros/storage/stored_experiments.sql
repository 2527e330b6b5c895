{# Raise this when stored rows change their meaning or their table, and migrate those of earlier
   versions. A new column needs neither: it is added, and is null in the rows that are there. #}
{% macro format_version() %}{{ return(2) }}{% endmacro %}


{# No sums or results are carried from one release to the next, which may have corrected them. #}
{% macro release() %}{{ return('0.2.0') }}{% endmacro %}


{% macro refuse_later_format(relation, version) %}
    {% if version > bucketwise.format_version() %}
        {% do exceptions.raise_compiler_error('bucketwise: ' ~ relation ~ ' was written by a later '
            ~ 'release, in format ' ~ version ~ '. This one reads format ' ~ bucketwise.format_version()
            ~ '. Upgrade bucketwise.') %}
    {% endif %}
{% endmacro %}


{# The columns of ab_stored_experiments. #}
{% macro publication_columns() %}
    {{ return({
        'experiment': 'text', 'computation_id': 'integer', 'format_version': 'integer',
        'settings_hash': 'text', 'definition_hash': 'text', 'last_day': 'integer',
        'is_frozen': 'boolean', 'computed_at': 'timestamp',
        'units': 'integer', 'health': 'text', 'decision': 'text', 'variant_to_ship': 'text',
        'reason': 'text', 'uses': 'text', 'design': 'text', 'revision': 'integer', 'change': 'text',
        'inputs': 'text',
    }) }}
{% endmacro %}


{# Each experiment's latest published computation, as it was when the run began. It also has the
   `earlier` ones that are on record, and the numbers of the `final_revisions`. #}
{% macro stored_experiments() %}
    {% set cache = bucketwise.cache() %}
    {% if execute and 'stored' not in cache %}
        {% set relation = bucketwise.existing(bucketwise.own_relation('ab_stored_experiments')) %}
        {% set rows = bucketwise.fetch_dicts(relation, 'select * from ' ~ relation ~ ' order by computation_id') %}
        {% do bucketwise.refuse_later_format(relation, rows | map(attribute='format_version') | max | default(0)) %}
        {% set stored = {} %}
        {% for name, history in rows | groupby('experiment', case_sensitive=true) %}
            {% do stored.update({name: dict(history[-1],
                computation_id=history[-1].computation_id | int,
                last_day=history[-1].last_day | int,
                earlier=history[:-1],
                final_revisions=history | selectattr('is_frozen') | map(attribute='revision')
                    | select | map('int') | list,
            )}) %}
        {% endfor %}
        {% do cache.update(stored=stored) %}
    {% endif %}
    {{ return(cache.get('stored', {})) }}
{% endmacro %}


{# Ids rise from run to run: each run takes the next ten thousand. #}
{% macro ids_per_run() %}{{ return(10000) }}{% endmacro %}


{% macro next_computation_id() %}
    {% set ids = bucketwise.stored_experiments().values() | map(attribute='computation_id') %}
    {% set last_run = ids | max | default(0) // bucketwise.ids_per_run() %}
    {{ return((last_run + 1) * bucketwise.ids_per_run()) }}
{% endmacro %}


{% macro latest_ids(experiments) -%}
    (select max(computation_id) from {{ experiments }} as stored group by experiment)
{%- endmacro %}


{# The computations that readers see. Each experiment that is in the YAML and has begun shows its
   latest, or the final one that its `revision` names. #}
{% macro published() -%}
{%- set experiments = bucketwise.public_ref('ab_stored_experiments') -%}
select
    stored.experiment,
    stored.computation_id,
    stored.last_day,
    stored.is_frozen,
    stored.computed_at,
    stored.units,
    stored.health,
    stored.decision,
    stored.variant_to_ship,
    stored.reason,
    scheduled.edit_waits or (
        scheduled.action in ('frozen', 'kept', 'skipped')
        and stored.definition_hash <> scheduled.definition_hash
    ) as is_stale,
    not stored.is_frozen and stored.last_day < scheduled.last_day
        and coalesce(scheduled.kept_because, scheduled.blocked_by) is not null as is_behind,
    scheduled.edit_waits,
    scheduled.revision as named_revision,
    scheduled.kept_because,
    scheduled.blocked_by
from {{ experiments }} as stored
inner join {{ bucketwise.public_ref('ab_plan') }} as scheduled
    on stored.experiment = scheduled.experiment
where scheduled.action <> 'waiting' and case
    when scheduled.revision is null then stored.computation_id in {{ bucketwise.latest_ids(experiments) }}
    else stored.revision = scheduled.revision and stored.is_frozen
end
{%- endmacro %}
