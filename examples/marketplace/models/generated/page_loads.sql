{% for page, seconds, median_ms in [('search', 5, 700), ('listing', 30, 450)] %}
select
    user_id,
    '{{ page }}' as page,
    {{ median_ms }} * device_slowness * load_time_factor * {{ skewed(draw("'" ~ page ~ "'", 'session_id'), 0.2) }}
        as load_ms,
    {{ seconds_into_visit(seconds) }} as loaded_at
from {{ ref('treated_visits') }}
{{ 'union all' if not loop.last }}
{% endfor %}
