{# The condition for the rows that a run deletes before it adds its own, or none: those that the last
   run superseded, unless they are final, and those that were never published. Older ones went when
   that run began. It is made of constants, so that other partitions are not read. #}
{% macro superseded_computations() %}
    {% set last_run = bucketwise._last_run() %}
    {{ return(bucketwise.work() and 'computation_id in ({superseded}) or {unpublished}'.format(**last_run)) }}
{% endmacro %}


{# {published, superseded}, as lists of ids for SQL's `in`, and the condition for rows that are `unpublished`. #}
{% macro _last_run() %}
    {% set first_id = bucketwise.next_computation_id() - bucketwise.ids_per_run() %}
    {% set latest = bucketwise.stored_experiments().values() | selectattr('computation_id', 'ge', first_id) | list %}
    {% set superseded = latest | map(attribute='earlier') | select | map('last') | rejectattr('is_frozen') %}
    {% set published = latest | join(', ', attribute='computation_id') or -1 %}
    {{ return({
        'published': published,
        'superseded': superseded | join(', ', attribute='computation_id') or -1,
        'unpublished': '(computation_id >= {} and computation_id not in ({}))'.format(first_id, published),
    }) }}
{% endmacro %}


{# The row of a revision stays in ab_stored_experiments, though its results go unless they are final. #}
{% macro superseded_publications() %}
    {% set condition = bucketwise.superseded_computations() %}
    {{ return(condition and 'change is null and (' ~ condition ~ ')') }}
{% endmacro %}


{# Sums outlive their computation for as long as they are in a piece of a later one. #}
{% macro superseded_sums() %}
    {% set last_run, pieces = bucketwise._last_run(), bucketwise.existing(bucketwise.own_relation('ab_pieces')) %}
    {% if not pieces or not bucketwise.work() %}
        {{ return(bucketwise.superseded_computations()) }}
    {% endif %}
    {% set sql %}
        select distinct earlier.written_by
        from {{ pieces }} as earlier
        left join (select * from {{ pieces }} where computation_id in ({{ last_run.published }})) as later
            using (written_by, block, last_day)
        where earlier.computation_id in ({{ last_run.superseded }}) and later.computation_id is null
    {% endset %}
    {% set shortened = run_query(sql).columns[0].values() | map('int') | list %}
    {% set condition %}{{ last_run.unpublished }} or (
    computation_id in ({{ (shortened + [last_run.superseded]) | join(', ') }})
    and not exists (
        select 1 from {{ pieces }} as pieces
        where
            pieces.computation_id in ({{ last_run.published }})
            and pieces.written_by = {{ this.identifier }}.computation_id
            and pieces.block = {{ this.identifier }}.block
            and pieces.last_day >= {{ this.identifier }}.day
    )
){% endset %}
    {{ return(condition) }}
{% endmacro %}


{# Only a live experiment's latest computation is compared with again. #}
{% macro superseded_fingerprints() %}
    {% set live = bucketwise.stored_experiments().values() | rejectattr('is_frozen') %}
    {{ return('computation_id not in ({})'.format(live | join(', ', attribute='computation_id') or -1)) }}
{% endmacro %}


{% macro all_rows() %}{{ return('true') }}{% endmacro %}
