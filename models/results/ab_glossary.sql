{% set rows = [] %}
{% for topic, entries in bucketwise.glossary().items() %}
    {%- for name, entry in entries.items() %}
        {%- do rows.append([topic, name, entry.label, entry.meaning, entry.advice]) %}
    {%- endfor %}
{%- endfor %}
{{ bucketwise.literal_rows(dict.fromkeys(['topic', 'name', 'label', 'meaning', 'advice'], 'text'), rows) }}
