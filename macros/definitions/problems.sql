{# `at` says where we are reading: {file, subject, kinds, problems}. This gives a part of it, with
   any fields changed, whose `problems` start empty. So they tell whether that part went wrong. The
   places around it get them too. #}
{% macro part_of(at) %}
    {{ return(dict(at, problems=[], around=at.get('around', []) + [at['problems']], **kwargs)) }}
{% endmacro %}


{# `experiment` is given where the experiment refers to something that is gone, which a frozen one
   may do. #}
{% macro add_problem(at, message, experiment=none) %}
    {% set problem = {'file': at.file, 'subject': at.subject, 'message': message, 'experiment': experiment} %}
    {% for problems in at.get('around', []) + [at.problems] %}
        {% do problems.append(problem) %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{# Each rule is (whether it is broken, the message). #}
{% macro check_rules(at, rules) %}
    {% for is_broken, message in rules if is_broken %}
        {% do bucketwise.add_problem(at, message) %}
    {% endfor %}
{% endmacro %}


{% macro refuse_value(at, path, value, advice) %}
    {% set shown = "'" ~ value ~ "'" if value is string else 'empty' if value is none else value | string %}
    {{ return(bucketwise.add_problem(at, '`' ~ path ~ '` is ' ~ shown | truncate(80) ~ '. ' ~ advice)) }}
{% endmacro %}


{% macro refuse_unknown(at, what, name, known, experiment=none) %}
    {% set nearest = bucketwise.nearest_name(name, known) %}
    {% if nearest %}
        {% set advice = "Did you mean '" ~ nearest ~ "'?" %}
    {% elif 0 < known | length <= 25 %}
        {% set advice = 'Choose from: ' ~ known | sort | join(', ') ~ '.' %}
    {% else %}
        {% set advice = 'Define it, or correct the name.' %}
    {% endif %}
    {{ return(bucketwise.add_problem(at, 'unknown ' ~ what ~ " '" ~ name ~ "'. " ~ advice, experiment)) }}
{% endmacro %}


{# The known name that shares most letters and pairs of letters with this one, if it is alike
   enough. Remembered, because many frozen experiments may name the same removed metric in every
   run. #}
{% macro nearest_name(name, known, likeness=0.6) %}
    {% set name = name | string %}
    {% set question = (name, likeness, known | join(',')) %}
    {% set answers = bucketwise.cache().setdefault('nearest_names', {}) %}
    {% if question not in answers %}
        {% set find_pieces = modules.re.compile('(?=((.).))').findall %}
        {% set wanted = set(find_pieces(' ' ~ name | lower ~ ' ') | sum(start=())) %}
        {% set scores = [(likeness, none)] %}
        {% for other in known %}
            {% set pieces = set(find_pieces(' ' ~ other | lower ~ ' ') | sum(start=())) %}
            {% set shared = wanted.intersection(pieces) | length %}
            {% do scores.append((2 * shared / (wanted | length + pieces | length), other)) %}
        {% endfor %}
        {% do answers.update({question: scores | max(attribute=0) | last}) %}
    {% endif %}
    {{ return(answers[question]) }}
{% endmacro %}


{# The problems as one message, by file. Empty if there are none. #}
{% macro problem_list(problems) %}
    {% set lines = [] %}
    {% for file, in_file in problems | groupby('file', case_sensitive=true) %}
        {% do lines.append('\n' ~ file) %}
        {% for problem in in_file %}
            {% do lines.append('  - ' ~ problem.subject ~ ': ' ~ problem.message) %}
        {% endfor %}
    {% endfor %}
    {% set count = problems | length ~ (' problem' if problems | length == 1 else ' problems') %}
    {{ return('bucketwise found ' ~ count ~ ' in the definitions:\n' ~ lines | join('\n') if lines else '') }}
{% endmacro %}


{% macro raise_problems(problems) %}
    {% do exceptions.raise_compiler_error(bucketwise.problem_list(problems)) if problems %}
    {{ return('') }}
{% endmacro %}
