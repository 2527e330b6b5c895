{#- Each event of a visit: how many seconds in it comes, its draw, and its chance. Events that share a draw are
    nested: everyone who makes contact has viewed, and everyone who views has searched. -#}
{%- set events = [
    ('search', 5, 'browse', '0.85'),
    ('view', 30, 'browse', '0.6'),
    ('contact', 120, 'browse', '0.2 * contact_factor'),
    ('favourite', 60, 'favourite', '0.15 * favourite_factor'),
    ('ad_click', 20, 'ad', '0.06 * ad_click_factor'),
    ('cart', 180, 'buy', '0.25 * cart_factor'),
    ('purchase', 600, 'buy', '0.25 * cart_factor * 0.5 * purchase_factor'),
] -%}

{% for event, seconds, purpose, chance in events %}
select
    session_id,
    user_id,
    seller_id,
    category,
    '{{ event }}' as event,
    {{ seconds_into_visit(seconds) }} as occurred_at
from {{ ref('treated_visits') }}
where {{ draw("'" ~ purpose ~ "'", 'session_id') }} < {{ chance }}
{{ 'union all' if not loop.last }}
{% endfor %}
