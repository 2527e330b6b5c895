-- Taps on two buttons, each of which one arm stops logging.

{% for button, experiment, variant, since in [
    ('share', 'share_sheet', 'control', '2026-03-19'),
    ('chat', 'help_page', 'help', '2026-03-09'),
] %}
select user_id, '{{ button }}' as button, {{ seconds_into_visit(90) }} as tapped_at
from {{ ref('visits') }}
where
    {{ draw("'" ~ button ~ "'", 'session_id') }} < 0.1
    and not (visit_date >= '{{ since }}' and user_id in (
        select user_id from {{ ref('assignments') }}
        where experiment_id = '{{ experiment }}' and variant = '{{ variant }}'
    ))
{{ 'union all' if not loop.last }}
{% endfor %}
