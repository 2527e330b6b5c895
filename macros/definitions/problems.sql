{# `at` says where we are reading: {file, subject, problems, kinds}. All places share one list of problems.
   `experiment` is given where the experiment refers to something that is gone, which a frozen one may do. #}
{% macro add_problem(at, message, experiment=none) %}
    {% do at.problems.append({'file': at.file, 'subject': at.subject, 'message': message, 'experiment': experiment}) %}
    {{ return(none) }}
{% endmacro %}


{% macro refuse_value(at, path, value, mend) %}
    {% set shown = "'" ~ value ~ "'" if value is string else 'empty' if value is none else value | string %}
    {{ return(bucketwise.add_problem(at, '`' ~ path ~ '` is ' ~ shown | truncate(80) ~ '. ' ~ mend)) }}
{% endmacro %}


{% macro refuse_unknown(at, what, name, known, experiment=none) %}
    {% set nearest = bucketwise.nearest_name(name, known) %}
    {% if nearest %}
        {% set mend = "Did you mean '" ~ nearest ~ "'?" %}
    {% elif 0 < known | length <= 25 %}
        {% set mend = 'Choose from: ' ~ known | sort | join(', ') ~ '.' %}
    {% else %}
        {% set mend = 'Define it, or correct the name.' %}
    {% endif %}
    {{ return(bucketwise.add_problem(at, 'unknown ' ~ what ~ " '" ~ name ~ "'. " ~ mend, experiment)) }}
{% endmacro %}


{# The known name that shares most letters and pairs of letters with this one, if it is alike enough.
   Remembered, because many frozen experiments may name the same removed metric in every run. #}
{% macro nearest_name(name, known, likeness=0.6) %}
    {% set name = name | string %}
    {% set question = (name, known | join(',')) %}
    {% set answers = bucketwise.cache().setdefault('nearest_names', {}) %}
    {% if question not in answers %}
        {% set find_pieces = modules.re.compile('(?=((.).))').findall %}
        {% set wanted = set(find_pieces(' ' ~ name | lower ~ ' ') | sum(start=())) %}
        {% set best = namespace(name=none, likeness=likeness) %}
        {% for other in known if other | length <= 2 * name | length and name | length <= 2 * other | length %}
            {% set pieces = set(find_pieces(' ' ~ other | lower ~ ' ') | sum(start=())) %}
            {% set shared = 2 * wanted.intersection(pieces) | length / (wanted | length + pieces | length) %}
            {% if shared > best.likeness %}
                {% set best.name = other %}
                {% set best.likeness = shared %}
            {% endif %}
        {% endfor %}
        {% do answers.update({question: best.name}) %}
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
