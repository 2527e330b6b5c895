"""Spares each dbt command in this process work that it would only repeat. No result depends on it."""

from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.clients.jinja import MacroFuzzEnvironment
from dbt_common.tests import enable_test_caching


def remember_templates() -> None:
    enable_test_caching()
    compile_anew = MacroFuzzEnvironment.compile
    compiled = {}

    def compile(environment, source, *arguments, **options):
        if not isinstance(source, str) or arguments or options:
            return compile_anew(environment, source, *arguments, **options)
        key = type(environment), source
        if key not in compiled:
            compiled[key] = compile_anew(environment, source)
        return compiled[key]

    MacroFuzzEnvironment.compile = compile


def skip_stack_walks() -> None:
    """Each adapter walks the stack to name itself in a warning. Under pytest that takes longer than a small run."""
    BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")
