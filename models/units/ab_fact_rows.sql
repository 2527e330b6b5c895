-- depends_on: {{ bucketwise.own_ref('ab_coverage') }}
{% set ledger = bucketwise.public_ref('ab_ledger') %}
{% if execute %}
{%- set run = bucketwise.current_run() %}
{{ bucketwise.observations(run, bucketwise.ledger_sources(run, ledger)) }}
{% endif %}
