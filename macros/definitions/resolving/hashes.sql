{# Of the analysis settings in the experiment's own block. A change computes a frozen experiment again, so nothing
   from outside the block is in it, and neither is spelling or order, except the order of variants. #}
{% macro settings_hash(declaration, experiment) %}
    {% set entry = declaration.entry %}
    {% set settings = {'key': experiment.key, 'variants': bucketwise.hashed_variants(experiment)} %}
    {% for key in declaration.own_keys | reject('in', ['name', 'description', 'monitor', 'assign', 'revision', 'key', 'variants'])
        if entry[key] != [] or key == 'dimensions' %}
        {% set value = entry[key] %}
        {% do settings.update({key: value.written if value is mapping
            else value | map('tojson') | map('lower') | sort if key == 'dimensions'
            else value | map('tojson') | sort(case_sensitive=true) if key == 'guardrails'
            else value | sort(case_sensitive=true) if value is sequence and value is not string
            else value}) %}
    {% endfor %}
    {{ return(local_md5(tojson(settings, sort_keys=true))) }}
{% endmacro %}


{% macro hashed_variants(experiment) %}
    {% set variants = experiment.variants %}
    {{ return([variants | map(attribute='name') | list,
        variants | map(attribute='weight') | map('round', 12) | list]) }}
{% endmacro %}


{# Of all that an experiment's numbers depend on. Metrics, units and dimensions that it does not use are left out. #}
{% macro add_definition_hashes(experiments, project) %}
    {% set metric_hashes = {} %}
    {% for experiment in experiments %}
        {% set metrics, facts = {}, [] %}
        {% for role in experiment.metrics %}
            {% set metric = project['metrics'][role['metric']] %}
            {% do metric_hashes.update({role['metric']: bucketwise.metric_hash(metric, project)})
                if role['metric'] not in metric_hashes %}
            {% do metrics.update({role['metric']: [role, metric_hashes[role['metric']]]}) %}
            {% do facts.extend(metric['facts']) %}
        {% endfor %}

        {% set parts = experiment.slicings | sum('parts', []) %}
        {% set tables = project.assignments | select | selectattr('unit', 'eq', experiment.unit) | list
            + project.facts.values() | select | selectattr('name', 'in', facts) | list %}
        {% set reads = [] %}
        {% for table in tables %}
            {% set kind = table.kind %}
            {% set dimensions = parts | selectattr('kind', 'eq', kind) | map(attribute='name') | list %}
            {% do reads.append(tojson([
                table.node_id, table.timestamp, table.partition_date, table.where,
                [table.name, table.units.get(experiment.unit)] if kind == 'fact'
                    else [table.unit_id, table.experiment, table.variant],
                table.dimensions | dictsort | selectattr(0, 'in', dimensions) | list
            ])) %}
        {% endfor %}

        {% do experiment.update(definition_hash=local_md5(tojson([
            project.timezone, metrics, reads | sort(case_sensitive=true), bucketwise.hashed_variants(experiment),
            experiment.slicings | sort(attribute='name'), experiment.key, experiment.unit,
            experiment.start, experiment.end, experiment.stopped, experiment.enrol_from, experiment.enrol_until,
            experiment.pre_period, experiment.alpha, experiment.power
        ], sort_keys=true))) %}
    {% endfor %}
{% endmacro %}


{% macro metric_hash(metric, project) %}
    {% set terms = [metric['numerator'], metric['denominator']] | select | list %}
    {% set observations = [] %}
    {% for name in metric['observations'] %}
        {% set observation = project['observations'][name] %}
        {% do observations.append([observation['fact'], observation['where'], observation['value']]) %}
    {% endfor %}
    {{ return(local_md5(tojson([terms, metric['quantile'], metric['formula'], metric['direction'], observations],
        sort_keys=true))) }}
{% endmacro %}
