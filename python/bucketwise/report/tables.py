"""Reads the public tables, with one query each for all experiments."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from bucketwise.warehouse import Warehouse, WarehouseError

Tables = dict[str, pa.Table]
Row = dict[str, Any]

QUERIES = {
    "experiments": "select * from {{ ref('ab_experiments') }} order by start_date desc, experiment",
    "glossary": "select * from {{ ref('ab_glossary') }}",
    "results": "select * from {{ ref('ab_results') }} order by as_of_date, dimension, dimension_value, metric, variant",
    "daily": "select * from {{ ref('ab_daily') }} order by date",
    "health": "select * from {{ ref('ab_health') }} order by check_name, as_of_date, subject",
    "insights": "select * from {{ ref('ab_insights') }} order by metric, variant, insight, dimension, dimension_value",
    "alerts": "select * from {{ ref('ab_alerts') }} order by status != 'open', raised_at desc, metric, alert_id",
    "windows": """
        select * from {{ ref('ab_monitor') }}
        qualify dense_rank() over (partition by experiment order by window_start desc) <= 48 * 6
        order by window_start, variant""",
    "histograms": (files(__package__) / "histograms.sql").read_text("utf-8"),
}


def read_tables(warehouse: Warehouse, show_progress: Callable[[str], None]) -> Tables:
    show_progress("Parsing the dbt project")
    queries = {name: warehouse.render(query) for name, query in QUERIES.items()}
    tables = {}
    for name, query in queries.items():
        show_progress(f"Reading {name}")
        try:
            tables[name] = warehouse.fetch(query)
        except WarehouseError as error:
            raise WarehouseError(
                f"Could not read the {name}. Has `dbt build` run on this target?\n{error.message}"
            ) from error
    return tables


def of_experiment(table: pa.Table, experiment: str) -> pa.Table:
    return table.filter(pc.field("experiment") == experiment)


def summaries(tables: Tables) -> list[Row]:
    """Each experiment, with its insights, alerts and the rows that its decision rests on, primary metrics first."""
    is_deciding = pc.field("is_latest") & (pc.field("dimension") == "all") & (pc.field("role") != "secondary")
    deciding = tables["results"].filter(is_deciding).sort_by([("role", "descending")])
    related = {"deciding_rows": deciding, "insights": tables["insights"], "alerts": tables["alerts"]}
    return [
        row | {name: of_experiment(table, row["experiment"]).to_pylist() for name, table in related.items()}
        for row in tables["experiments"].to_pylist()
    ]


def harmed_slices(results: pa.Table) -> list[Row]:
    """Slices in which a primary metric or a guardrail is worse, though it is not for everyone."""
    is_harmed = pc.field("is_latest") & (pc.field("role") != "secondary") & (pc.field("verdict") == "worse")
    harmed = results.filter(is_harmed).to_pylist()
    for_everyone = {(row["metric"], row["variant"]) for row in harmed if row["dimension"] == "all"}
    return [row for row in harmed if (row["metric"], row["variant"]) not in for_everyone]
