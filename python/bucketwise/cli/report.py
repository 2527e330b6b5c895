"""`bucketwise report`."""

from pathlib import Path

import click

from bucketwise.cli.options import with_warehouse
from bucketwise.report.folder import write_files
from bucketwise.report.pages import FRONT_PAGE, render_report
from bucketwise.report.scorecard import print_scorecard
from bucketwise.report.tables import read_tables
from bucketwise.warehouse import Warehouse


@click.command()
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write to.")
@with_warehouse
def report(warehouse: Warehouse, out: Path) -> None:
    """Print a scorecard and write the results as static web pages."""
    if out.suffix.lower() == ".html":
        raise click.UsageError(f"The report is a folder of pages, not one file. Try --out {out.with_suffix('')}")
    tables = read_tables(warehouse, show_progress)
    show_progress("Writing the pages")
    write_files(out, render_report(tables))
    print_scorecard(tables)
    click.echo(f"The report is at {(out / FRONT_PAGE).resolve()}")


def show_progress(step: str) -> None:
    click.echo(f"{step} ...", err=True)
