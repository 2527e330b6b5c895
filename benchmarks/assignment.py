"""How fast Python assigns units, and how long the seed finder takes: `python -m benchmarks.assignment`."""

import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path
from statistics import median

import click
import duckdb
import yaml

from bucketwise import Assigner

PACKAGE = Path(__file__).resolve().parent.parent
COMMAND = Path(sys.executable).with_name("bucketwise")
# Ten rows a user, over the seed finder's 14 days.
EVENTS = """
    create table events as
    select
        range // 10 as user_id,
        timestamp '2026-02-01' + to_seconds(hash(range) % (14 * 86400)) as occurred_at,
        ['search', 'view', 'view', 'order'][1 + cast(hash('event' || range) % 4 as integer)] as event,
        hash('amount' || range) % 100 as amount
    from range(10 * ?)
"""
DEFINITIONS = """
sources:
  - {name: main, tables: [{name: events}]}
exposures:
  - name: search
    type: analysis
    owner: {name: Search}
    config:
      meta:
        ab:
          observations:
            - {name: searches, fact: events, where: "event = 'search'"}
            - {name: views, fact: events, where: "event = 'view'"}
            - {name: orders, fact: events, where: "event = 'order'"}
            - {name: revenue, fact: events, where: "event = 'order'", value: amount}
          metrics:
            - {name: conversion, numerator: {sum: [orders], threshold: 0}}
            - {name: revenue_per_user, numerator: revenue}
            - {name: order_value, numerator: revenue, denominator: orders}
            - {name: views_per_search, numerator: views, denominator: searches}
            - {name: search_days, numerator: {sum: [searches], groupby: [ab_date]}}
          experiments:
            - name: ranking
              start: 2026-03-02
              variants: [control, ranked]
              primary: [conversion, revenue_per_user, order_value, views_per_search, search_days]
              assign: {layer: search}
"""


def write_project(folder: Path, units: int) -> None:
    with duckdb.connect(folder / "shop.duckdb") as connection:
        connection.execute(EVENTS, [units])
    events = {"source": ["main", "events"], "timestamp": "occurred_at"}
    variables = {
        "ab_assignments": [{**events, "unit": "user", "unit_id": "user_id", "experiment": "event", "variant": "event"}],
        "ab_facts": [{**events, "name": "events", "units": {"user": "user_id"}}],
        "ab_holdout": 0,  # So that every unit takes part, and is hashed three times.
        "ab_now": "2026-02-18",
    }
    files = {
        "dbt_project.yml": {"name": "shop", "profile": "shop", "vars": variables},
        "profiles.yml": {"shop": {"target": "dev", "outputs": {"dev": {"type": "duckdb", "path": "shop.duckdb"}}}},
        "models/search.yml": yaml.safe_load(DEFINITIONS),
    }
    for name in ("models", "dbt_packages"):
        (folder / name).mkdir()
    (folder / "dbt_packages" / "bucketwise").symlink_to(PACKAGE)
    files["packages.yml"] = {"packages": [{"local": str(PACKAGE)}]}
    for name, content in files.items():
        (folder / name).write_text(yaml.safe_dump(content))


def median_seconds(work, runs: int) -> float:
    def seconds() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return median(seconds() for _ in range(runs))


@click.command(help=__doc__)
@click.option("--units", default=100_000)
@click.option("--seeds", default=1000)
@click.option("--runs", default=3)
def main(units: int, seeds: int, runs: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_project(folder, units)

        def bucketwise(*arguments: str) -> None:
            subprocess.run([COMMAND, *arguments], cwd=folder, check=True)

        bucketwise("export", "--out", "rules.json")
        assigner, at = Assigner.from_file(folder / "rules.json"), datetime(2026, 3, 5)
        singly = median_seconds(lambda: [assigner.assign("ranking", unit, at=at) for unit in range(units)], runs)
        together = median_seconds(lambda: assigner.assign_many("ranking", range(units), at=at), runs)
        search = median_seconds(
            lambda: bucketwise("find-seed", "ranking", "--population=events", f"--seeds={seeds}"), runs
        )

    print(f"\nassign:      {units / singly:,.0f} units a second")
    print(f"assign_many: {units / together:,.0f} units a second")
    print(f"find-seed:   {search:.1f} s for {seeds:,} seeds, {units:,} units and 5 metrics, whole process")


if __name__ == "__main__":
    main()
