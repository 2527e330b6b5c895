{# What this run does with each experiment: {rows, pending, tables, problems, step}.

   ab_plan decides it and stores it. A later model that is run alone, as by `dbt retry`, reads it back from there.
   `pending` are the experiments to compute, each with its `computation_id` and `last_day`. #}
{% macro plan() %}
    {% set cache = bucketwise.cache() %}
    {% if 'plan' not in cache %}
        {% do bucketwise.require_materializations() %}
        {% set is_resumed = bucketwise.is_building() and model.name != 'ab_plan' %}
        {% do cache.update(plan=bucketwise.stored_plan() if is_resumed else bucketwise.new_plan()) %}
    {% endif %}
    {{ return(cache.plan) }}
{% endmacro %}


{% macro is_building() %}
    {{ return(flags.WHICH in ('build', 'run', 'retry')) }}
{% endmacro %}


{% macro new_plan() %}
    {% set definitions = bucketwise.definitions() %}
    {% set stored = bucketwise.stored_experiments() %}
    {% set rows = [] %}
    {% for experiment in definitions.experiments.values() | list + bucketwise.unreadable_experiments() %}
        {% do rows.append(bucketwise.plan_experiment(experiment, stored.get(experiment.name, {}))) %}
    {% endfor %}

    {% set inspected = bucketwise.inspect(rows | selectattr('action', 'eq', 'compute') | list, bucketwise.is_building()) %}
    {% for row in rows if row.name in inspected.blocked %}
        {% do row.update(action='blocked', blocked_by=inspected.blocked[row.name]) %}
    {% endfor %}
    {% set pending = rows | selectattr('action', 'eq', 'compute') | list %}
    {% set first_id = bucketwise.next_computation_id(stored) %}
    {% for row in pending %}
        {% do row.update(computation_id=first_id + loop.index0) %}
    {% endfor %}

    {# A frozen experiment may name metrics that have since left the YAML. #}
    {% set frozen = rows | selectattr('action', 'eq', 'frozen') | map(attribute='name') | list %}
    {% set problems = definitions.problems | rejectattr('experiment', 'in', frozen) | list + inspected.problems %}
    {% do problems.extend(bucketwise.future_problems(rows, inspected.tables, problems != [])) %}
    {{ return({'rows': rows, 'pending': pending, 'tables': inspected.tables, 'problems': problems, 'step': 0}) }}
{% endmacro %}


{% macro plan_experiment(experiment, previous) %}
    {% set definitions = bucketwise.definitions() %}
    {% set yesterday = bucketwise.day_of(definitions.now) - 1 %}
    {% set final_day = bucketwise.day_of(experiment.until - 1) if experiment.until else none %}
    {% set last_day = yesterday if final_day is none else [yesterday, final_day] | min %}
    {% set is_wanted_again = previous.settings_hash != experiment.settings_hash or experiment.name in definitions.rebuild %}
    {% set is_clock_set_back = previous and last_day == yesterday and yesterday < previous.last_day %}
    {% if previous.is_frozen and (is_clock_set_back or not is_wanted_again) %}
        {% set action = 'frozen' %}
    {% elif experiment.blocked_by %}
        {% set action = 'blocked' %}
    {% elif last_day < bucketwise.day_of(experiment.start) or (experiment.assign and experiment.assign.employees_only) %}
        {% set action = 'waiting' %}
    {% else %}
        {% set action = 'kept' if flags.EMPTY else 'compute' %}
    {% endif %}
    {{ return(dict(experiment, action=action, last_day=last_day, final_day=final_day, computation_id=none)) }}
{% endmacro %}


{# Problems in what this run does not read: windows that will never close, and, if the build is to fail anyway, every
   other table's, so that one message lists them all. #}
{% macro future_problems(rows, inspected_tables, is_failing) %}
    {% set definitions = bucketwise.definitions() %}
    {% set waiting = rows | selectattr('action', 'eq', 'waiting') | list %}
    {% if not is_failing and not bucketwise.open_window_problems(waiting, []) %}
        {{ return([]) }}
    {% endif %}
    {% set seen = zip(inspected_tables | map(attribute='kind'), inspected_tables | map(attribute='name')) | list %}
    {% set others = [] %}
    {% for table in definitions.assignments + definitions.facts.values() | list if (table.kind, table.name) not in seen %}
        {% do others.append(table) %}
    {% endfor %}
    {% set bound = bucketwise.bind_tables(others, may_be_unbuilt=true) %}
    {{ return(bound.problems + bucketwise.open_window_problems(waiting, inspected_tables + bound.tables)) }}
{% endmacro %}


{# The unpublished plan in ab_plan. It cannot go on if its experiments' definitions have changed since. #}
{% macro stored_plan() %}
    {% set experiments = bucketwise.definitions().experiments %}
    {% set relation = load_relation(bucketwise.own_relation('ab_plan')) %}
    {% set plan = {'rows': [], 'pending': [], 'step': 0, 'midnights': {}} %}
    {# A view is another target's plan, left by `dbt clone`. One without that column is another release's. #}
    {% set is_own = relation and not relation.is_view and 'midnights' in adapter.get_columns_in_relation(relation) | map(attribute='name') %}
    {% set sql %}
        select experiment, computation_id, last_day, step, definition_hash, midnights
        from {{ relation }}
        where computation_id >= {{ bucketwise.next_computation_id(bucketwise.stored_experiments()) }}
        order by computation_id
    {% endset %}
    {% for name, computation_id, last_day, step, definition_hash, midnights in (run_query(sql).rows if is_own else []) %}
        {% if name not in experiments or experiments[name].definition_hash != definition_hash %}
            {% do exceptions.raise_compiler_error("bucketwise: the definition of experiment '" ~ name
                ~ "' has changed since ab_plan was built. Run `dbt build --select ab_plan+`.") %}
        {% endif %}
        {% do plan.pending.append(dict(experiments[name], computation_id=computation_id | int, last_day=last_day | int)) %}
        {% do plan.update(step=step | int, midnights=fromjson(midnights)) %}
    {% endfor %}

    {% set bound = bucketwise.bind_tables(bucketwise.tables_used(plan.pending)) %}
    {% do bucketwise.raise_problems(bound.problems | selectattr('expression', 'undefined') | list) %}
    {% for table in bound.tables %}
        {% do table.update(midnights=plan.midnights.get(table.kind ~ ' ' ~ table.name)) %}
    {% endfor %}
    {{ return(dict(plan, tables=bound.tables)) }}
{% endmacro %}


{# Ids rise from run to run: each run takes the next ten thousand. #}
{% macro next_computation_id(stored) %}
    {% set highest = stored.values() | map(attribute='computation_id') | max | default(0) %}
    {{ return((highest // 10000 + 1) * 10000) }}
{% endmacro %}
