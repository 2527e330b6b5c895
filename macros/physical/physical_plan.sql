{# The physical plan: a logical plan, and how its terms are to be summed. It adds:

   relations       the tables or stages that hold units, segments, slices and observations
   optimisations   the names of those that are on
   passes          one for each query; see `plain_pass`
   columns         {term id: column}. Column c is sum_(c mod width) in the rows of block c div width
   id_kind         'integer' or 'text': how unit ids are compared
   compares_integers, unit_order, term_order, slicings_per_facet   set by optimisations #}
{% macro physical_plan(logical, relations) %}
    {% set plan = bucketwise.plan_without_passes(logical, relations) %}
    {% do plan.update(passes=[], columns={}) %}
    {% for block in bucketwise.packed_blocks(plan) %}
        {% set whole = bucketwise.plain_pass(plan, block.terms, []) %}
        {% set sliced = bucketwise._slicings_of_rows(plan, whole) %}
        {% do plan.passes.append(dict(whole, block=loop.index0, strategy=block.strategy, lane=block.lane)) %}
        {% if sliced %}
            {% do plan.passes.append(dict(bucketwise.plain_pass(plan, block.terms, sliced),
                block=loop.index0, strategy=block.strategy, lane=block.lane, whole=plan.passes[-1])) %}
        {% endif %}
        {% set first_column = loop.index0 * bucketwise.block_width() %}
        {% do plan.columns.update(zip(block.terms | map(attribute='id'), range(first_column, first_column + block.terms | length))) %}
    {% endfor %}
    {% for pass in plan.passes %}
        {% do bucketwise.optimise_pass(plan, pass) %}
    {% endfor %}
    {{ return(plan) }}
{% endmacro %}


{# All but the passes and their columns, for a caller that makes its own. #}
{% macro plan_without_passes(logical, relations) %}
    {% set plan = dict(logical, relations=relations, optimisations=bucketwise.optimisations_in_use(),
        compares_integers=false, unit_order='', term_order=logical.terms | list, slicings_per_facet=1) %}
    {% do bucketwise.optimise_plan(plan) %}

    {% set ids = [] %}
    {% for table in plan.assignments %}
        {% do ids.append(table.kinds[table.unit_id]) %}
    {% endfor %}
    {% for fact in plan.facts %}
        {% for unit, id in fact.units.items() if unit in plan.units %}
            {% do ids.append(fact.kinds[id]) %}
        {% endfor %}
    {% endfor %}
    {{ return(dict(plan, id_kind=bucketwise.shared_kind(plan, ids))) }}
{% endmacro %}


{# The kind in which ids of these kinds are compared. #}
{% macro shared_kind(plan, kinds) %}
    {{ return('integer' if plan.compares_integers and not kinds | reject('eq', 'integer') | list else 'text') }}
{% endmacro %}


{# The slicings that split the rows of all the facts of a pass. They take a second pass. #}
{% macro _slicings_of_rows(plan, pass) %}
    {% set slicings = [] %}
    {% for slicing in plan.slicings | selectattr('facts') | selectattr('computation_id', 'in', pass.readers)
        if pass.facts and set(pass.facts).issubset(slicing.facts) %}
        {% do slicings.append(slicing) %}
    {% endfor %}
    {{ return(slicings) }}
{% endmacro %}


{# The daily run's way to both plans. #}
{% macro compile_run(experiments, relations, tables) %}
    {{ return(bucketwise.physical_plan(bucketwise.logical_plan(experiments, tables), relations)) }}
{% endmacro %}
