{# The keys that version 0.1.1 had. Its hashes are stored in users' warehouses, so these keep their
   place in a hash, set or not. Never add to this list: a later key enters a hash only once it is
   set. #}
{% macro released_keys() %}
    {% set table = ['model', 'package', 'source', 'timestamp', 'partition_date', 'where', 'dimensions'] %}
    {{ return({
        'assignment': table + ['unit', 'unit_id', 'experiment', 'variant'],
        'fact': table + ['name', 'units'],
        'observation': ['name', 'description', 'fact', 'where', 'value'],
        'metric': ['name', 'description', 'numerator', 'denominator', 'quantile', 'formula',
            'direction', 'sets'],
        'term': ['sum', 'groupby', 'threshold', 'at_least', 'window', 'after', 'within', 'cap'],
        'quantile': ['of', 'q', 'window'],
        'window': ['from', 'to'],
        'experiment': ['name', 'description', 'key', 'unit', 'start', 'end', 'stopped',
            'enrol_from', 'enrol_until', 'variants', 'primary', 'guardrails', 'secondary',
            'metric_sets', 'dimensions', 'alpha', 'power', 'cuped_days', 'monitor', 'assign'],
        'guardrail': ['metric', 'margin']
    }) }}
{% endmacro %}


{# A value as hashes see it: a time as it was written, and an entry without the keys that change no
   result or the later keys that are at their default. #}
{% macro hashed_form(kinds, type, value) %}
    {% if value is mapping and type == 'time' %}
        {{ return(value['written']) }}
    {% elif value is not mapping %}
        {% set forms = [] %}
        {% for one in value %}
            {% do forms.append(bucketwise.hashed_form(kinds, type, one)) %}
        {% endfor %}
        {{ return(forms) }}
    {% endif %}
    {% set table, form = kinds[type], dict(value) %}
    {% for key in table['unhashed'] + table['later']
        if key in table['unhashed'] or value.get(key) == table['defaults'][key] %}
        {% do form.pop(key, none) %}
    {% endfor %}
    {% for key in table['compound'] if key in form and form[key] %}
        {% do form.update({key: bucketwise.hashed_form(kinds, table['specs'][key]['type'], form[key])}) %}
    {% endfor %}
    {{ return(form) }}
{% endmacro %}


{# The later keys that an entry sets, as (key, value) pairs to put at the end of what is hashed. #}
{% macro later_keys(kinds, kind, entry) %}
    {% set table, pairs = kinds[kind], [] %}
    {% for key in table['later'] if entry[key] != table['defaults'][key] %}
        {% do pairs.extend(bucketwise.hashed_form(kinds, kind, {key: entry[key]}).items()) %}
    {% endfor %}
    {{ return(pairs | sort(attribute=0)) }}
{% endmacro %}
