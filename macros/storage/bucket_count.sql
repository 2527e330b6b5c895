{# How many buckets each arm's units are hashed into. Part of the stored format. #}
{% macro bucket_count() %}{{ return(200) }}{% endmacro %}
