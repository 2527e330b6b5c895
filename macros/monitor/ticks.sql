{# What the monitor does in this run: a tick for each experiment that has work, as plain data. #}
{% macro ticks() %}
    {% set cache = bucketwise.cache() %}
    {% do bucketwise.require_materializations() %}
    {% if not bucketwise.mentions_monitor() %}
        {{ return([]) }}
    {% elif 'ticks' not in cache %}
        {% set definitions = bucketwise.definitions() %}
        {% set experiments = definitions.experiments.values() | selectattr('monitor') | list if not flags.EMPTY else [] %}
        {# A broken definition may hide a monitored experiment, unless all it lacks is a metric and it has ended. #}
        {% set ended = definitions.experiments.values() | selectattr('until') | selectattr('until', 'le', definitions.now) %}
        {% do bucketwise.raise_problems(definitions.problems
            | rejectattr('experiment', 'in', ended | map(attribute='name') | list) | list) %}

        {% set broken = definitions.problems | map(attribute='experiment') | list %}
        {% set stored = bucketwise.stored_ticks() if experiments else {} %}
        {% set ticks = [] %}
        {% for experiment in experiments if experiment.name not in broken %}
            {% do ticks.append(bucketwise.plan_tick(experiment, stored.get(experiment.name))) %}
        {% endfor %}
        {% do cache.update(ticks=ticks | select | list) %}
    {% endif %}
    {{ return(cache.ticks) }}
{% endmacro %}


{# A quick test, so that a project without the monitor does not resolve its definitions twice at once. #}
{% macro mentions_monitor() %}
    {% set written = bucketwise.definition_holders({'problems': []}) | map(attribute='ab') | list + [var('ab_defaults', none)] %}
    {{ return('monitor' in written | string | lower) }}
{% endmacro %}


{# The tick computes the windows of [starts_at, ends_at). None if there is nothing to do. #}
{% macro plan_tick(experiment, previous) %}
    {% set definitions, settings = bucketwise.definitions(), bucketwise.monitor_settings() %}
    {% set now, window, lateness = definitions.now, settings.window, settings.spans[-1] * settings.hour %}
    {% set is_running = not experiment.until or now < experiment.until %}
    {% set ends_at = now // window * window if is_running else experiment.until %}
    {% set is_rebuilt = experiment.name in definitions.rebuild %}
    {# Settled windows are never computed again, since their rows may have expired. #}
    {% set has_settled = previous and previous.ends_at == experiment.until and previous.ticked_at >= previous.ends_at + lateness %}
    {% set is_wanted = not has_settled if previous else is_running or is_rebuilt %}
    {% if not is_wanted or ends_at <= experiment.start or (experiment.assign and experiment.assign.employees_only) %}
        {{ return(none) }}
    {% endif %}

    {% set tick = bucketwise.compile_guardrails(experiment, ends_at) %}
    {% set is_continued = previous and previous.hash == tick.hash and not is_rebuilt %}
    {% set starts_at = ([previous.ends_at, ends_at] | min - lateness) // window * window if is_continued else 0 %}
    {% set days = [bucketwise.day_of([starts_at, experiment.start] | max), tick.run.last_day] %}
    {% do tick.run.update(fact_days=dict.fromkeys(tick.run.fact_days, [days])) %}
    {% for metric, reason in tick.unwatched.items() %}
        {% do log("bucketwise: the monitor cannot watch '" ~ metric ~ "' in '" ~ experiment.name ~ "': " ~ reason, info=true) %}
    {% endfor %}
    {{ return(dict(tick, name=experiment.name, experiment=experiment, previous=previous, is_running=is_running,
        number=previous.tick + 1 if previous else 1, starts_at=starts_at, ends_at=ends_at)) }}
{% endmacro %}


{# The experiment with its guardrails alone, compiled as for the daily run: {run, guardrails, unwatched, hash}.
   The hash changes when stored windows no longer mean what the definitions say. #}
{% macro compile_guardrails(experiment, ends_at) %}
    {% set definitions = bucketwise.definitions() %}
    {% set guardrails, uses, unwatched = [], [], {} %}
    {% for use in experiment.metrics if use.role == 'guardrail' %}
        {% set metric = definitions.metrics[use.metric] %}
        {% set reason = bucketwise.why_unwatched(metric) %}
        {% if reason %}
            {% do unwatched.update({metric.name: reason}) %}
        {% else %}
            {% do guardrails.append(dict(metric, margin=use.margin or 0)) %}
            {% do uses.append({'metric': metric.name}) %}
        {% endif %}
    {% endfor %}

    {% set reduced = dict(experiment, metrics=uses, pre_period=none, until=ends_at,
        computation_id=0, last_day=bucketwise.day_of(ends_at - 1)) %}
    {% set run = bucketwise.compile_run([reduced], {}, not bucketwise.is_building()) %}
    {% do bucketwise.raise_problems(run.problems) %}

    {% set hashed = dict(reduced, end=none, stopped=none, alpha=none, power=none) %}
    {% do bucketwise.add_definition_hashes([hashed], definitions) %}
    {% set hash = local_md5(hashed.definition_hash ~ (experiment.assign.overrides if experiment.assign else [])) %}
    {{ return({'run': run, 'guardrails': guardrails, 'unwatched': unwatched, 'hash': hash}) }}
{% endmacro %}


{# Why the rows of a few minutes or hours cannot give this metric, or none if they can. #}
{% macro why_unwatched(metric) %}
    {% set terms = bucketwise.metric_terms(metric) %}
    {% if metric.formula %}
        {{ return('it is a formula. Make its inputs guardrails.') }}
    {% elif terms | selectattr('window') | list %}
        {{ return('its `window` runs from each unit\'s entry. Add a guardrail without one.') }}
    {% elif terms | selectattr('after') | list %}
        {{ return('the step that it comes `after` may be older than the rows that a tick reads. Add a guardrail without `after`.') }}
    {% endif %}
    {% for fact in bucketwise.definitions().facts.values() if fact.name in metric.facts %}
        {% if bucketwise.time_kind(fact) in (none, 'date') %}
            {{ return("its fact '" ~ fact.name ~ "' has no time of day. Give it a `timestamp` that has one.") }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{% macro time_kind(fact) %}
    {% set kinds = bucketwise.cache().setdefault('time_kinds', {}) %}
    {% if fact.name not in kinds %}
        {% set inspected = bucketwise.inspect_tables([fact], not bucketwise.is_building()) %}
        {% do bucketwise.raise_problems(inspected.problems) %}
        {% do kinds.update({fact.name: inspected.kinds[fact.relation].get(fact.timestamp)}) %}
    {% endif %}
    {{ return(kinds[fact.name]) }}
{% endmacro %}
