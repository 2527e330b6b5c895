"""The user's dbt project and its warehouse, reached through dbt itself, in this process."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import click
import pyarrow as pa

PACKAGE_MACRO = "macro.bucketwise.definitions"  # Any would do.


class WarehouseError(click.ClickException):
    """What dbt or the warehouse refused. The command shows the message and no traceback."""


class Warehouse:
    """Takes dbt's own flags, and parses the project once, on first use."""

    def __init__(self, *dbt_flags: str) -> None:
        self.dbt_flags = dbt_flags

    @cached_property
    def manifest(self) -> Any:
        from dbt.cli.main import dbtRunner  # Takes seconds, which `--help` and the calculator should not pay.

        parsed = dbtRunner().invoke(["parse", "--log-level", "none", "--no-write-json", *self.dbt_flags])
        if not parsed.success:
            raise WarehouseError(_message(parsed.exception))
        manifest: Any = parsed.result
        if PACKAGE_MACRO not in manifest.macros:
            raise WarehouseError("This dbt project lacks bucketwise. Add it to packages.yml and run `dbt deps`.")
        return manifest

    @cached_property
    def adapter(self) -> Any:
        from dbt.adapters.factory import FACTORY

        return FACTORY.lookup_adapter(self.manifest.metadata.adapter_type)

    def call(self, macro: str, /, **arguments: Any) -> Any:
        """Returns what the package's macro returns."""
        with self.connection():
            return self.adapter.execute_macro(macro, self.manifest, project="bucketwise", kwargs=arguments)

    def render(self, template: str, /, **values: Any) -> str:
        """Renders Jinja that may use ref(), the package's macros and `values`."""
        from dbt.clients.jinja import get_rendered
        from dbt.context.providers import generate_runtime_macro_context

        caller = self.manifest.macros[PACKAGE_MACRO]
        with self.connection():
            context = generate_runtime_macro_context(caller, self.adapter.config, self.manifest, "bucketwise")
            return get_rendered(template, context | values)

    def fetch(self, sql: str) -> pa.Table:
        """Runs SQL as it stands. dbt's own way to fetch builds a Python object for every cell, so it is bypassed."""
        with self.connection() as connections:
            if self.adapter.type() == "bigquery":
                _, rows = connections.raw_execute(sql)
                return rows.to_arrow(create_bqstorage_client=False)
            rows = connections.get_thread_connection().handle.cursor().sql(sql)
            return pa.table({}) if rows is None else rows.to_arrow_table()

    @contextmanager
    def connection(self) -> Iterator[Any]:
        """dbt's connection manager, which connects only if a query is run."""
        adapter = self.adapter
        try:
            with adapter.connection_named("bucketwise"):
                yield adapter.connections
        except Exception as error:
            raise WarehouseError(_message(error)) from error


def _message(error: BaseException | None) -> str:
    """dbt's message without its heading and its stack of macros."""
    return str(getattr(error, "msg", error)).strip()
