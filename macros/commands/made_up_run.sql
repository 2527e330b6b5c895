{# A run of the metric compiler for a made-up experiment with one arm, over past days.

   `question` is {population, unit, metrics, days, cuped_days}. A unit enters at its first row in the population. #}
{% macro made_up_run(question, first_day, last_day, reads_rows=false) %}
    {% set definitions = bucketwise.sound_definitions() %}
    {% set population = bucketwise.look_up('population', question.population, bucketwise.populations()) %}
    {% set unit = question.unit or (definitions.assignments | map(attribute='unit') | select('in', population.ids) | list + population.ids | list)[0] %}
    {% do bucketwise.look_up("unit of '" ~ question.population ~ "':", unit, population.ids) %}

    {% set uses = {} %}
    {% for name in question.metrics %}
        {% set metric = bucketwise.look_up('metric', name, definitions.metrics) %}
        {% for fact in metric.facts %}
            {% do bucketwise.look_up("unit of the fact '" ~ fact ~ "', which '" ~ name ~ "' reads:", unit, definitions.facts[fact].units) %}
        {% endfor %}
        {% for used in [name] + (metric.formula.inputs if metric.formula else []) %}
            {% do uses.update({used: {'metric': used}}) %}
        {% endfor %}
    {% endfor %}

    {% set start = bucketwise.midnight(first_day) %}
    {% set experiment = {
        'name': '', 'computation_id': 1, 'unit': unit, 'metrics': uses.values() | list, 'slicings': [],
        'start': start, 'enrol_from': start, 'until': none, 'last_day': last_day,
        'pre_period': {'from': bucketwise.midnight(first_day - question.cuped_days), 'until': start} if question.cuped_days else none,
    } %}

    {# The population may be a table that none of the metrics reads. #}
    {% set facts = bucketwise.tables_used([experiment]) | selectattr('kind', 'eq', 'fact') | list %}
    {% set bound = bucketwise.bind_tables([population.table] + facts | reject('eq', population.table) | list, may_be_unbuilt=true) %}
    {% set whole = (population.table.kind, population.table.name) %}
    {% set reader = {'name': '', 'days': bucketwise.days_read(experiment),
        'parts': bucketwise.parts_used(experiment).union([whole, whole + ('units', unit), ('observation', question.population)])} %}
    {% do bucketwise.raise_problems(bucketwise.block_readers([reader], bound.problems, {})) %}
    {% for table in bound.tables %}
        {% do bucketwise.raise_problems(bucketwise.inspect_rows(table, [reader], {})) if reads_rows else table.update(guarded=[]) %}
    {% endfor %}
    {% do bucketwise.raise_problems(bucketwise.block_readers([reader], bucketwise.dated_fact_problems(bound.tables), {})) %}

    {% set relations = {'units': 'ab_units', 'segments': 'ab_segments', 'slices': 'ab_slices', 'observations': 'ab_observations'} %}
    {% set run = bucketwise.compile_run([experiment], relations, bound.tables) %}
    {% set table, id = bound.tables[0], population.ids[unit] %}
    {% do run.update(id_kind='text') if table.kinds[id] != 'integer' %}
    {{ return(dict(run, experiment=run.experiments[0], population=dict(population, table=table, id=id))) }}
{% endmacro %}


{# All that can say who takes part: {name: {table, ids, where}}. Observations win over tables of the same name. #}
{% macro populations() %}
    {% set definitions = bucketwise.definitions() %}
    {% set populations = {} %}
    {% for table in definitions.assignments %}
        {% do populations.update({table.name: {'table': table, 'ids': {table.unit: table.unit_id}}}) %}
    {% endfor %}
    {% for fact in definitions.facts.values() %}
        {% do populations.update({fact.name: {'table': fact, 'ids': fact.units}}) %}
    {% endfor %}
    {% for observation in definitions.observations.values() %}
        {% set fact = definitions.facts[observation.fact] %}
        {% do populations.update({observation.name: {'table': fact, 'ids': fact.units, 'where': observation.where}}) %}
    {% endfor %}
    {{ return(populations) }}
{% endmacro %}


{# The made-up run over the latest days whose rows have all arrived, less any that one of its tables does not reach.
   Empty days would pass for days without traffic. `reach` is the first day that all its tables have. #}
{% macro recent_run(question) %}
    {% set definitions = bucketwise.sound_definitions() %}
    {% set last_day = bucketwise.day_of(definitions.now) - 1 - definitions.late_days %}
    {% set first_day = last_day - question.days + 1 %}
    {% set run = bucketwise.made_up_run(question, first_day, last_day, reads_rows=true) %}
    {% set firsts, lasts = [run.first_day], [last_day] %}
    {% for table in run.facts + [run.population.table] | reject('in', run.facts) | list if table.timestamp %}
        {% set moment = bucketwise.table_moment(run, table) %}
        {% set first, last = run_query('select min(' ~ moment ~ ') as first_at, max(' ~ moment ~ ') as last_at from ' ~ table.relation
            ~ ' where ' ~ bucketwise.table_filter(table, [[run.first_day, last_day]])).rows[0] %}
        {% do firsts.append(bucketwise.day_of(first | int)) %}
        {% do lasts.append(bucketwise.day_of(last | int)) %}
        {% if last is none or lasts | min < (firsts + [first_day]) | max %}
            {% do exceptions.raise_compiler_error("bucketwise: '" ~ table.name ~ "' has no history to go on from " ~ bucketwise.iso_date(first_day)
                ~ ' to ' ~ bucketwise.iso_date(last_day) ~ ". Load it, or look further back with --vars '{ab_now: DATE}'.") %}
        {% endif %}
    {% endfor %}
    {{ return(dict(bucketwise.made_up_run(question, (firsts + [first_day]) | max, lasts | min, reads_rows=true), reach=firsts | max)) }}
{% endmacro %}
