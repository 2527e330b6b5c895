"""`bucketwise export`."""

import json

import click

from bucketwise.cli.options import with_warehouse
from bucketwise.warehouse import Warehouse


@click.command()
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, allow_dash=True), help="The JSON file, or - to print it."
)
@with_warehouse
def export(warehouse: Warehouse, out: str) -> None:
    """Write the file that bucketwise.Assigner reads."""
    rules = warehouse.call("assignment_rules")
    with click.open_file(out, "w", lazy=True, atomic=True) as file:  # A service may be reading it.
        file.write(json.dumps(rules, indent=2) + "\n")
    names = ", ".join(rules["experiments"]) or "no experiment, since none has an `assign` block"
    click.echo(f"Exported the rules for {names}.", err=True)
