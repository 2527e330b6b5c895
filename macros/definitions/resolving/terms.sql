{# Returns {term, facts, words}, or none if an observation in it is unknown or broken. #}
{% macro resolve_term(at, side, entry, project) %}
    {% set facts = [] %}
    {% set names = entry['sum'] + ([entry['after']] if entry['after'] else []) %}
    {% for name in names %}
        {% if name not in project['observations'] %}
            {% do bucketwise.refuse_unknown(at, 'observation', name, project.observations) %}
        {% elif project['observations'][name] %}
            {% do facts.append(project['observations'][name]['fact']) %}
        {% endif %}
    {% endfor %}

    {% set groupby = [] %}
    {% for key in entry['groupby'] %}
        {% do groupby.append(key | lower if key.isidentifier() else key) %}
    {% endfor %}
    {% set term = dict(entry, sum=entry['sum'] | sort(case_sensitive=true),
        groupby=groupby | unique(true) | sort(case_sensitive=true)) %}
    {% set at_least = term.pop('at_least') %}
    {% if at_least is not none %}
        {% do term.update(threshold={'value': at_least, 'inclusive': true}) %}
    {% elif groupby or entry['threshold'] is not none %}
        {% do term.update(threshold={'value': entry['threshold'] or 0, 'inclusive': false}) %}
    {% endif %}

    {% do bucketwise.check_counting(at, side, entry, term) if term['threshold'] %}
    {% if term['window'] or term['after'] or term['within'] or 'ab_date' in groupby %}
        {% do bucketwise.check_timing(at, side, term, facts, project) %}
    {% endif %}
    {% if not names or facts | length < names | length or term['window'] and not term['window']['to'] %}
        {{ return(none) }}
    {% endif %}
    {{ return({'term': term, 'facts': facts, 'words': bucketwise.term_words(term)}) }}
{% endmacro %}


{% macro check_counting(at, side, entry, term) %}
    {% set threshold = term['threshold'] %}
    {% if entry['threshold'] is not none and entry['at_least'] is not none %}
        {% set message = 'has both `threshold` (strictly above) and `at_least`. Keep one.' %}
    {% elif not term['groupby'] and (threshold['value'] < 0 or threshold['value'] == 0 and threshold['inclusive']) %}
        {% set message = 'would count units that did nothing. Raise the threshold, or add `groupby`.' %}
    {% elif not term['groupby'] and term['cap'] %}
        {% set message = 'counts each unit at most once, so there is nothing to cap. Remove `cap` or the threshold.' %}
    {% endif %}
    {% do bucketwise.add_problem(at, '`' ~ side ~ '` ' ~ message) if message %}
{% endmacro %}


{% macro check_timing(at, side, term, facts, project) %}
    {% set messages = [] %}
    {% if term.within and not term.after %}
        {% do messages.append('has `within` alone. Add `after`, or use `window` for the time since entry.') %}
    {% endif %}
    {% if term.sum == [term.after] and not term.within %}
        {% do messages.append("counts '" ~ term.after
            ~ "' after itself, which is every row. Name the step before it, or add `within`.") %}
    {% endif %}
    {% if term.window and term.window.to and term.window.from >= term.window.to %}
        {% do messages.append('has an empty window. `to` must be later than `from`.') %}
    {% endif %}
    {% set need = '`after`' if term.after else '`ab_date`' if 'ab_date' in term.groupby
        else 'a window that starts after entry' if term.window and term.window.from %}
    {% for fact in facts | unique(true) if need and not project.facts[fact].timestamp %}
        {% do messages.append('uses ' ~ need ~ ", but the fact '" ~ fact
            ~ "' has no times. Give the fact a `timestamp`.") %}
    {% endfor %}
    {% for message in messages %}
        {% do bucketwise.add_problem(at, '`' ~ side ~ '` ' ~ message) %}
    {% endfor %}
{% endmacro %}


{% macro term_words(term) %}
    {% set threshold, window, cap = term['threshold'], term['window'], term['cap'] %}
    {% set words = [
        'distinct ' ~ term['groupby'] | join(', ') ~ ' with' if term['groupby'] else 'units with' if threshold,
        term['sum'] | join(' + '),
        ('at least ' if threshold['inclusive'] else 'above ') ~ threshold['value'] if threshold,
        'within ' ~ bucketwise.duration_words(term.within) if term['within'],
        'after ' ~ term.after if term['after'],
        'from ' ~ bucketwise.duration_words(window.from) ~ ' to ' ~ bucketwise.duration_words(window.to)
            ~ ' after entry' if window,
        'capped at ' ~ (cap.value or 'p{:g}'.format(100 * cap.percentile)) if cap
    ] | select | join(' ') %}
    {{ return('(' ~ words ~ ')' if ' ' in words else words) }}
{% endmacro %}


{% macro duration_words(duration) %}
    {% set minutes = duration / 60000000 %}
    {% set size, letter = (1440, 'd') if minutes % 1440 == 0 else (60, 'h') if minutes % 60 == 0 else (1, 'm') %}
    {{ return('{:g}{}'.format(minutes / size, letter)) }}
{% endmacro %}


{# A metric's terms. A quantile reads its rows as a term would. #}
{% macro metric_terms(metric) %}
    {% if metric.quantile %}
        {{ return([{'sum': [metric.quantile.of], 'window': metric.quantile.window,
            'groupby': [], 'threshold': none, 'after': none, 'within': none, 'cap': none}]) }}
    {% endif %}
    {{ return([metric.numerator, metric.denominator] | select | list) }}
{% endmacro %}
