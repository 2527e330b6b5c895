{# Shares the terms out into blocks: [{terms, strategy, lane}]. Terms share a block, and so a query,
   if the same rows, grouped the same way, serve them all. The count of units comes first. #}
{% macro packed_blocks(plan) %}
    {% set blocks, open, width = [], {}, bucketwise.block_width() %}
    {% for id in plan.term_order %}
        {% set term = dict(plan.terms[id], how=bucketwise.aggregate(plan.terms[id])) %}
        {% set strategy, lane = (none, id) if term.how.steps else bucketwise.strategy_for(plan, term) %}
        {% set shape = [strategy, lane, term.unit, term.facts, term.groupby, term.closes_after,
            not term.is_pre_period, not term.window] | string %}
        {% if shape not in open or open[shape].terms | length == width %}
            {% do blocks.append({'terms': [], 'strategy': strategy, 'lane': lane}) %}
            {% do open.update({shape: blocks[-1]}) %}
        {% endif %}
        {% do open[shape].terms.append(term) %}
    {% endfor %}
    {{ return(blocks) }}
{% endmacro %}


{# The columns sum_0 and on of ab_bucket_sums. Part of the stored format. #}
{% macro block_width() %}{{ return(48) }}{% endmacro %}
