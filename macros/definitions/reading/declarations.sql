{# Reads config.meta.ab of every exposure and model. Returns {observations, metrics, experiments}, each mapping
   a name to {at, entry, holder, is_sound, own_keys}, and `unread_files`, where a problem may hide an experiment. #}
{% macro read_declarations(at, defaults) %}
    {% set problems = at.problems %}
    {% set before = problems | length %}
    {% set found = {'observations': [], 'metrics': [], 'experiments': []} %}
    {% for holder in bucketwise.definition_holders(at) %}
        {% for section, entries in holder.ab.items() %}
            {% if section not in found %}
                {% do bucketwise.refuse_unknown(holder.at, 'key in `meta.ab`:', section, found) %}
            {% elif entries is mapping %}
                {% do bucketwise.refuse_map(holder.at, section) %}
            {% else %}
                {% for written in (entries if entries is sequence and entries is not string else [entries] | select) %}
                    {% if written is mapping %}
                        {% do found[section].append((holder, written, loop.index)) %}
                    {% else %}
                        {% do bucketwise.refuse_value(holder.at, section ~ '[' ~ loop.index ~ ']', written,
                            'Write keys and values, starting with `name:`.') %}
                    {% endif %}
                {% endfor %}
            {% endif %}
        {% endfor %}
    {% endfor %}

    {% set unread_files = problems[before:] | map(attribute='file') | list %}
    {% set declared = {'observations': {}, 'metrics': {}, 'experiments': {}, 'unread_files': unread_files} %}
    {% set before = problems | length %}
    {% do bucketwise.check_limits(dict(at, subject='the project'), 'project',
        dict(zip(found, found.values() | map('length')))) %}
    {% if problems | length > before %}
        {% do unread_files.extend(found.experiments | map(attribute='0.at.file') | unique(true)) %}
        {{ return(declared) }}
    {% endif %}
    {% for section, entries in found.items() %}
        {% set kind = section[:-1] %}
        {% set inherited = defaults if kind == 'experiment' else {} %}
        {% for holder, written, position in entries %}
            {% set label = "'" ~ written['name'] ~ "'" if 'name' in written else 'number ' ~ position %}
            {% set here = dict(holder['at'], subject=kind ~ ' ' ~ label) %}
            {% set before = problems | length %}
            {% set entry = bucketwise.read_entry(here, kind, written, inherited=inherited) %}
            {% if entry['name'] in declared[section] %}
                {% do bucketwise.add_problem(here, 'it is also defined in ' ~ declared[section][entry.name].at.file
                    ~ '. Names are global: rename or remove one.') %}
                {% do declared[section][entry.name].update(is_sound=false) %}
            {% elif entry['name'] %}
                {% do declared[section].update({entry['name']: {
                    'at': here, 'entry': entry, 'holder': holder, 'is_sound': problems | length == before,
                    'own_keys': written.items() | rejectattr(1, 'in', (none, '')) | map('first') | list
                }}) %}
            {% else %}
                {% do unread_files.append(here.file) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(declared) }}
{% endmacro %}


{% macro definition_holders(at) %}
    {% set holders = [] %}
    {% set nodes = graph.exposures.values() | list + graph.nodes.values() | list + graph.sources.values() | list %}
    {% for node in nodes | sort(attribute='unique_id')
        if (node['meta'] or node['config']['meta'] or 'ab' in node['config'])
            and node['version'] == node['latest_version'] %}
        {% set meta = dict(node.meta or {}) %}
        {% do meta.update(node.config.meta or {}) %}
        {% set here = dict(
            at, file=(node.patch_path or node.original_file_path).split('://')[-1],
            subject=node.resource_type ~ " '" ~ node.name ~ "'"
        ) %}
        {% if meta.ab is mapping and node.resource_type in ('exposure', 'model') %}
            {% set emails = node.owner and node.owner.email or [] %}
            {% set email = (emails if emails is string else emails | join(', ')) or none %}
            {% do holders.append({
                'at': here, 'ab': meta.pop('ab'), 'description': node.description or none, 'url': node.url or none,
                'owner': node.owner and node.owner.name or email, 'owner_email': email
            }) %}
        {% endif %}
        {% do bucketwise.check_misplaced(here, node, meta) if meta or 'ab' in node.config %}
    {% endfor %}
    {{ return(holders) }}
{% endmacro %}


{# Other tools keep things in meta too, so only what is plainly ours is refused. #}
{% macro check_misplaced(at, node, meta) %}
    {% set mend = ' Definitions go under `config.meta.ab` of an exposure or a model, in up to three lists.' %}
    {% if 'ab' in node.config %}
        {% do bucketwise.add_problem(at, '`config.ab` is not read.' ~ mend) %}
    {% endif %}
    {% for key, value in meta.items() if value %}
        {% set inner = value if value is mapping else {key: value} %}
        {% set telltales = [] %}
        {% for section, telltale in [('observations', 'fact'), ('metrics', 'numerator'), ('experiments', 'variants')] %}
            {% do telltales.extend(inner[section] | select('mapping') | selectattr(telltale))
                if inner[section] is sequence %}
        {% endfor %}
        {% if telltales or key == 'ab' %}
            {% do bucketwise.add_problem(at, '`meta.' ~ key ~ '` is not read as it stands.' ~ mend) %}
        {% endif %}
    {% endfor %}
{% endmacro %}
