{# What this run does with each experiment: {rows, pending, step}.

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
    {% set first_id = bucketwise.next_computation_id(stored) %}
    {% set yesterday = bucketwise.day_of(definitions.now) - 1 %}
    {% set rows, pending = [], [] %}

    {% for experiment in definitions.experiments.values() %}
        {% set previous = stored.get(experiment.name, {}) %}
        {% set final_day = bucketwise.day_of(experiment.until - 1) if experiment.until else none %}
        {% set last_day = yesterday if final_day is none else [yesterday, final_day] | min %}
        {% set is_wanted_again = previous.settings_hash != experiment.settings_hash or experiment.name in definitions.rebuild %}
        {% set is_clock_set_back = previous and last_day == yesterday and yesterday < previous.last_day %}
        {% if previous.is_frozen and (is_clock_set_back or not is_wanted_again) %}
            {% set action = 'frozen' %}
        {% elif last_day < bucketwise.day_of(experiment.start) or (experiment.assign and experiment.assign.employees_only) %}
            {% set action = 'waiting' %}
        {% else %}
            {% set action = 'kept' if flags.EMPTY else 'compute' %}
        {% endif %}
        {% set row = dict(experiment, action=action, last_day=last_day, final_day=final_day,
            computation_id=first_id + pending | length if action == 'compute' else none) %}
        {% do rows.append(row) %}
        {% do pending.append(row) if action == 'compute' %}
    {% endfor %}

    {# A frozen experiment may name metrics that have since left the YAML. #}
    {% set frozen = rows | selectattr('action', 'eq', 'frozen') | map(attribute='name') | list %}
    {% set problems = definitions.problems | rejectattr('experiment', 'in', frozen) | list %}
    {% if problems %}
        {% set tables = definitions.assignments + definitions.facts.values() | list %}
        {% do bucketwise.raise_problems(problems + bucketwise.inspect_tables(tables, may_be_unbuilt=true).problems) %}
    {% endif %}
    {{ return({'rows': rows, 'pending': pending, 'step': 0}) }}
{% endmacro %}


{# The unpublished plan in ab_plan. It cannot go on if its experiments' definitions have changed since. #}
{% macro stored_plan() %}
    {% set experiments = bucketwise.definitions().experiments %}
    {% set relation = load_relation(bucketwise.own_relation('ab_plan')) %}
    {% set plan = {'rows': [], 'pending': [], 'step': 0} %}
    {% set sql %}
        select experiment, computation_id, last_day, step, definition_hash
        from {{ relation }}
        where computation_id >= {{ bucketwise.next_computation_id(bucketwise.stored_experiments()) }}
        order by computation_id
    {% endset %}
    {% for name, computation_id, last_day, step, definition_hash in (run_query(sql).rows if relation else []) %}
        {% if name not in experiments or experiments[name].definition_hash != definition_hash %}
            {% do exceptions.raise_compiler_error("bucketwise: the definition of experiment '" ~ name
                ~ "' has changed since ab_plan was built. Run `dbt build --select ab_plan+`.") %}
        {% endif %}
        {% do plan.pending.append(dict(experiments[name], computation_id=computation_id | int, last_day=last_day | int)) %}
        {% do plan.update(step=step | int) %}
    {% endfor %}
    {{ return(plan) }}
{% endmacro %}


{# Ids rise from run to run: each run takes the next ten thousand. #}
{% macro next_computation_id(stored) %}
    {% set highest = stored.values() | map(attribute='computation_id') | max | default(0) %}
    {{ return((highest // 10000 + 1) * 10000) }}
{% endmacro %}
