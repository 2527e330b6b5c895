"""Spares each dbt command in this process work that it would only repeat. No result depends on it."""

from dbt.adapters.duckdb.environments.local import LocalEnvironment
from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.clients.jinja import MacroFuzzEnvironment
from dbt_common.events.base_types import BaseEvent
from dbt_common.events.event_manager import EventManager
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


def skip_checkpoints() -> None:
    """The adapter would make one after each model. DuckDB makes its own when the harness closes the file."""
    LocalEnvironment.checkpoint = lambda environment: None


def skip_debug_events() -> None:
    """Except those that tests listen for."""
    fill, fire = BaseEvent.__init__, EventManager.fire_event

    def is_heard(event):
        return event.level_tag() != "debug" or type(event).__name__ in ("SQLQuery", "SQLCommit")

    def fill_if_heard(event, *arguments, **fields):
        return fill(event, *arguments, **fields) if is_heard(event) else fill(event)

    def fire_if_heard(manager, event, *arguments, **options):
        if is_heard(event):
            fire(manager, event, *arguments, **options)

    BaseEvent.__init__, EventManager.fire_event = fill_if_heard, fire_if_heard
