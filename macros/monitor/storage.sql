{# The columns of ab_stored_ticks. Part of the stored format. #}
{% macro tick_columns() %}
    {{ return({
        'format_version': 'integer', 'experiment': 'text', 'tick': 'integer', 'ticked_at': 'integer', 'entry': 'text',
        'starts_at': 'integer', 'ends_at': 'integer', 'variant': 'text', 'metric': 'text', 'dimension': 'text',
        'dimension_value': 'text', 'mean': 'float', 'row_count': 'integer', 'control_mean': 'float', 'margin': 'float',
        'excess': 'float', 'alert_id': 'text', 'kind': 'text', 'note': 'text',
    }) }}
{% endmacro %}


{# A select list in those columns: the `kept` ones as they are, the `given` ones as SQL, the others null. #}
{% macro tick_entry(tick, entry, kept=[], given={}) -%}
    {%- set values = dict(zip(kept, kept), format_version=bucketwise.format_version(), entry=bucketwise.text(entry),
        experiment=bucketwise.text(tick.name), tick=tick.number, ticked_at=bucketwise.definitions().now, **given) %}
    {%- for name, kind in bucketwise.tick_columns().items() -%}
    cast({{ values.get(name, 'null') }} as {{ bucketwise.type_of(kind) }}) as {{ name }}{{ ',\n    ' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{% macro latest_ticks(ticks) -%}
select * from (
    select *, max(tick) over (partition by experiment) as latest_tick
    from {{ ticks }}
    where entry = 'tick'
) as every_tick
where tick = latest_tick
{%- endmacro %}


{# Each experiment's latest tick, as it was when the run began. #}
{% macro stored_ticks() %}
    {% set relation = bucketwise.existing(bucketwise.own_relation('ab_stored_ticks')) %}
    {% set stored = {} %}
    {% for row in (run_query(bucketwise.latest_ticks(relation)).rows if relation else []) %}
        {% do bucketwise.refuse_later_format(relation, row['format_version']) %}
        {% do stored.update({row['experiment']: {'hash': row['note']}}) %}
        {% for name in ['tick', 'ticked_at', 'starts_at', 'ends_at'] %}
            {% do stored[row['experiment']].update({name: row[name] | int}) %}
        {% endfor %}
    {% endfor %}
    {{ return(stored) }}
{% endmacro %}


{# A tick is one insert, and hides the windows that it computed again. They are deleted before the next. #}
{% macro superseded_windows() %}
    {% set conditions = [] %}
    {% for tick in bucketwise.ticks() if tick.previous %}
        {% do conditions.append('(experiment = ' ~ bucketwise.text(tick.name) ~ ' and tick < ' ~ tick.previous.tick
            ~ " and (entry in ('tick', 'unwatched') or (entry = 'window' and starts_at >= " ~ tick.previous.starts_at ~ ')))') %}
    {% endfor %}
    {{ return(conditions | join('\nor ')) }}
{% endmacro %}
