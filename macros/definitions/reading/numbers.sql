{# Numbers may come as text: from env_var(), or because YAML does not take 1e6 for one. #}
{% macro read_number(at, spec, value, path) %}
    {% set number = value | float(none) %}
    {% if value is boolean or number is none or not number | abs < 1e18 %}
        {{ return(bucketwise.refuse_value(at, path, value, 'Write a number, such as 3 or 0.25.')) }}
    {% endif %}
    {% set number = value | int(number | int) if number == number | int else number %}
    {% if number < spec.get('min', number) or number > spec.get('max', number)
        or 'above' in spec and number <= spec.above or 'below' in spec and number >= spec.below %}
        {{ return(bucketwise._refuse_range(at, spec, value, path)) }}
    {% endif %}
    {{ return(number) }}
{% endmacro %}


{% macro _refuse_range(at, spec, value, path) %}
    {% set bounds = [] %}
    {% for key, words in [('min', 'at least'), ('above', 'above'), ('max', 'at most'), ('below', 'below')]
        if key in spec %}
        {% do bounds.append(words ~ ' ' ~ spec[key]) %}
    {% endfor %}
    {% set hint = ' It is a share: 0.01 is 1%.' if spec.type == 'share' else '' %}
    {{ return(bucketwise.refuse_value(at, path, value, 'It must be ' ~ bounds | join(' and ') ~ '.' ~ hint)) }}
{% endmacro %}


{% macro read_integer(at, spec, value, path) %}
    {% set number = bucketwise.read_number(at, spec, value, path) %}
    {{ return(bucketwise.refuse_value(at, path, value, 'Write a whole number.') if number is float else number) }}
{% endmacro %}


{% macro read_share(at, spec, value, path) %}
    {% set percent = value[:-1] | float(none) if value is string and value.endswith('%') else none %}
    {{ return(bucketwise.read_number(at, spec, value if percent is none else (percent / 100) | round(12), path)) }}
{% endmacro %}


{% macro read_cap(at, spec, value, path) %}
    {% set percentile = modules.re.fullmatch('p(\\d\\d?(\\.\\d+)?)', value | trim | lower) %}
    {% if percentile and percentile[1] | float > 0 %}
        {{ return({'percentile': (percentile[1] | float / 100) | round(12)}) }}
    {% elif value is string and value | float(none) is none %}
        {{ return(bucketwise.refuse_value(at, path, value, 'Write a number, or a percentile such as p99 or p99.9.')) }}
    {% endif %}
    {% set number = bucketwise.read_number(at, spec, value, path) %}
    {{ return(number and {'value': number}) }}
{% endmacro %}


{% macro read_slots(at, spec, value, path) %}
    {% if value is sequence and value | length == 2 and value | select('integer') | list == value
        and 0 <= value[0] < value[1] <= 100 %}
        {{ return(value) }}
    {% endif %}
    {{ return(bucketwise.refuse_value(at, path, value, 'Write [from, to] within 0 to 100, as in [0, 20] for 20%.')) }}
{% endmacro %}


{# In microseconds. A capital M alone is refused, since it may mean months. #}
{% macro read_duration(at, spec, value, path) %}
    {% set pattern = '(\\d{1,9}(?:\\.\\d+)?) ?(m|(?i:min(?:ute)?s?|h|hrs?|hours?|d|days?|w|weeks?))' %}
    {% set parts = modules.re.fullmatch(pattern, '0d' if value | trim == '0' else value | trim) %}
    {% if not parts %}
        {{ return(bucketwise.refuse_value(at, path, value,
            'Write a length of time in minutes, hours or days, such as 30m, 12h or 7d.')) }}
    {% endif %}
    {% set minutes = parts[1] | float * {'m': 1, 'h': 60, 'd': 1440, 'w': 10080}[parts[2][0] | lower] %}
    {% set most_days = bucketwise.definition_limits().experiment.days %}
    {% if minutes > most_days * 1440 %}
        {{ return(bucketwise.refuse_value(at, path, value, 'The limit is ' ~ most_days ~ ' days.')) }}
    {% elif minutes == 0 and 'above' in spec %}
        {{ return(bucketwise._refuse_range(at, spec, value, path)) }}
    {% endif %}
    {{ return((minutes * 60000000) | round | int) }}
{% endmacro %}
