{# `bucket_days`: each sum's change, by segment, bucket and day. Units end here. #}
{% macro sum_buckets(plan, pass, stages) %}
    {% set source = stages[-1].name %}
    {% call bucketwise.stage(stages, 'bucket_days') %}
        select
            {{ pass.groups | join(', ') }}, bucket, day
            {%- for sum in pass.sums %},
            {{ sum.total }} as {{ sum.name }}
            {%- endfor %}
        from {{ source }}
        group by {{ pass.groups | join(', ') }}, bucket, day
    {% endcall %}
{% endmacro %}


{# `figures`: the same, added up to the slices that each segment is part of. #}
{% macro roll_up(plan, pass, stages) %}
    {% call bucketwise.stage(stages, 'figures') %}
        select
            series, day, bucket,
            sum(sum_0{{ pass.roll_up_weight }}) as sum_0
            {%- for position in range(1, pass.width) %},
            sum(sum_{{ position }}) as sum_{{ position }}
            {%- endfor %}
        from bucket_days
        inner join {{ plan.relations.slices }} as slices using ({{ pass.groups | join(', ') }})
        group by series, day, bucket
    {% endcall %}
{% endmacro %}
