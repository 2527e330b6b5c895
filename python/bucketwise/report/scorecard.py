"""Each experiment's decision, and the rows behind it, in the terminal."""

from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from bucketwise.report.tables import Row, Tables, summaries

STYLES = {"better": "green", "ship": "green", "worse": "red", "do_not_ship": "red", "invalid": "yellow"}


def print_scorecard(tables: Tables) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    for experiment in summaries(tables):
        name = experiment["experiment"]
        console.print()
        console.print(Text(name, "bold"), f"({experiment['status']})", _styled(experiment["decision"] or ""))
        console.print(Padding(experiment["reason"], (0, 2), expand=False))
        if experiment["deciding_rows"]:
            console.print(Padding(_lifts(experiment["deciding_rows"]), (0, 1), expand=False))
        for finding in experiment["insights"]:
            console.print(Padding(Text(f"! {finding['sentence']}", "yellow"), (0, 2), expand=False))
    console.print()


def _lifts(rows: list[Row]) -> Table:
    headings = ["metric", "variant", "lift", "interval", "verdict"]
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, header_style="dim")
    for row in rows:
        lift = "" if row["lift"] is None else f"{row['lift']:+.1%}"
        interval = "" if row["lift_low"] is None else f"{row['lift_low']:+.1%} to {row['lift_high']:+.1%}"
        table.add_row(row["metric"], row["variant"], lift, interval, _styled(row["verdict"]))
    return table


def _styled(outcome: str) -> Text:
    return Text(outcome.replace("_", " "), STYLES.get(outcome, ""))
