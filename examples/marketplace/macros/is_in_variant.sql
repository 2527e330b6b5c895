{#- Whether a unit falls in the share of traffic that a row of `rollouts` gives to its variant. -#}
{% macro is_in_variant(id) -%}
    {{ draw('rollouts.experiment_id', id) }} between rollouts.share_from and rollouts.share_to
{%- endmacro %}
