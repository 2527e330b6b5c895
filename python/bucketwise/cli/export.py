"""`bucketwise export`."""

import json
from typing import TextIO

import click

from bucketwise.cli.options import with_warehouse
from bucketwise.warehouse import Warehouse


@click.command()
@click.option(
    "--out", required=True, type=click.File("w", lazy=True, atomic=True), help="The JSON file, or - to print it."
)
@with_warehouse
def export(warehouse: Warehouse, out: TextIO) -> None:
    """Write the file that bucketwise.Assigner reads."""
    rules = warehouse.call("assignment_rules")
    out.write(json.dumps(rules, indent=2) + "\n")
    names = ", ".join(rules["experiments"]) or "no experiment, since none has an `assign` block"
    click.echo(f"Exported the rules for {names}.", err=True)
