"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from bucketwise.warehouse import Warehouse

DBT_OPTIONS = {
    "--project-dir": "The folder that holds dbt_project.yml.",
    "--profiles-dir": "The folder that holds profiles.yml.",
    "--target": "The target of the dbt profile.",
    "--vars": "dbt vars, as YAML: '{ab_now: 2026-03-16}'.",
}


def with_warehouse(command: Callable[..., None]) -> Callable[..., None]:
    """Adds dbt's options to a command, and passes it a Warehouse as its first argument."""

    @wraps(command)
    def run(**options: Any) -> None:
        given = {flag: options.pop(flag.removeprefix("--").replace("-", "_")) for flag in DBT_OPTIONS}
        command(Warehouse(*(f"{flag}={value}" for flag, value in given.items() if value is not None)), **options)

    for flag, meaning in DBT_OPTIONS.items():
        click.option(flag, help=meaning)(run)
    return run
