{# Shares the terms out into blocks: [{number, terms: {position: term}, strategy, lane}]. Terms share a
   block, and so a query, if the same rows, grouped the same way, serve them all. The count of units
   comes first. A term keeps its earlier column if that is free, so that its stored sums can be added to. #}
{% macro packed_blocks(plan, earlier_columns) %}
    {% set blocks, width, new = {}, bucketwise.block_width(), [] %}
    {% for id in plan.term_order %}
        {% set term = dict(plan.terms[id], how=bucketwise.aggregate(plan.terms[id])) %}
        {% set strategy, lane = (none, id) if term.how.steps else bucketwise.strategy_for(plan, term) %}
        {% set shape = [strategy, lane, term.unit, term.facts, term.groupby, term.closes_after,
            not term.is_pre_period, not term.window] | string %}
        {% set empty = {'terms': {}, 'strategy': strategy, 'lane': lane, 'shape': shape} %}
        {% set column = earlier_columns.get(id) %}
        {% set block = column is not none and blocks.setdefault(column // width, empty) %}
        {% if block and block.shape == shape and column % width not in block.terms %}
            {% do block.terms.update({column % width: term}) %}
        {% else %}
            {% do new.append((term, empty)) %}
        {% endif %}
    {% endfor %}

    {% for block in blocks.values() %}
        {% do block.update(free=range(width) | reject('in', block.terms) | list) %}
    {% endfor %}
    {% for term, empty in new %}
        {% set block = blocks.values() | selectattr('free') | selectattr('shape', 'eq', empty.shape) | first
            or blocks.setdefault(range(blocks | length + 1) | reject('in', blocks) | first, dict(empty, free=range(width) | list)) %}
        {% do block.terms.update({block.free.pop(0): term}) %}
    {% endfor %}

    {% for number, block in blocks.items() %}
        {% do block.update(number=number, terms=dict(block.terms | dictsort)) %}
    {% endfor %}
    {{ return(blocks.values() | sort(attribute='number')) }}
{% endmacro %}


{# The columns sum_0 and on of ab_bucket_sums. Part of the stored format. #}
{% macro block_width() %}{{ return(48) }}{% endmacro %}
