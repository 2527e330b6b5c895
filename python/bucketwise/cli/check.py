"""`bucketwise check`."""

from itertools import groupby
from operator import itemgetter

import click

from bucketwise.cli.options import with_warehouse
from bucketwise.cli.stand_ins import Problem, StandIns
from bucketwise.warehouse import Warehouse


@click.command()
@click.option("--show-sql", metavar="METRIC", help="Print one metric's SQL instead.")
@with_warehouse
def check(warehouse: Warehouse, show_sql: str | None) -> None:
    """Validate the definitions, and have the warehouse bind every expression.

    It needs no earlier build, scans no data and changes none of your tables.
    """
    if show_sql is not None:
        click.echo(warehouse.call("metric_sql", name=show_sql))
        return

    definitions = warehouse.call("definitions")
    with StandIns(warehouse) as stand_ins:
        for table in [*definitions["assignments"], *definitions["facts"].values()]:
            stand_ins.add(table["node_id"])
        found = warehouse.call("check_project", stand_ins=stand_ins.relations)

    errors = stand_ins.errors + found["errors"]
    show_problems("Warnings", stand_ins.warnings + found["warnings"])
    show_problems("Problems", errors)
    if errors:
        raise click.ClickException(f"found {len(errors)} {'problem' if len(errors) == 1 else 'problems'}.")
    counts = (f"{kind}: {len(definitions[kind])}" for kind in ("observations", "metrics", "experiments"))
    click.echo(f"No problems ({', '.join(counts)}).")


def show_problems(heading: str, problems: list[Problem]) -> None:
    for file, in_file in groupby(sorted(problems, key=itemgetter("file")), itemgetter("file")):
        click.secho(f"{heading} in {file}", bold=True)
        for problem in in_file:
            click.echo(f"  - {problem['subject']}: {problem['message']}")
        click.echo()
