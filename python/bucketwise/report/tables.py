"""Reads the public tables, with one query each for all experiments."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from bucketwise.warehouse import Warehouse, WarehouseError

Tables = dict[str, pa.Table]
Row = dict[str, Any]

ROLES = ["primary", "guardrail", "secondary"]
QUERIES = {
    "experiments": "select * from {{ ref('ab_experiments') }} order by start_date desc, experiment",
    "glossary": "select * from {{ ref('ab_glossary') }}",
    "results": "select * from {{ ref('ab_results') }} order by as_of_date, dimension, dimension_value, metric, variant",
    "daily": "select * from {{ ref('ab_daily') }} order by date",
    "health": "select * from {{ ref('ab_health') }} order by check_name, as_of_date, subject",
    "insights": "select * from {{ ref('ab_insights') }} order by metric, variant, insight, dimension, dimension_value",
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


def deciding_rows(tables: Tables, experiment: str) -> list[Row]:
    """The rows that a decision rests on: primary metrics, then guardrails, on the latest day and everyone."""
    is_deciding = pc.field("is_latest") & (pc.field("dimension") == "all") & (pc.field("role") != "secondary")
    rows = of_experiment(tables["results"].filter(is_deciding), experiment).to_pylist()
    return sorted(rows, key=lambda row: ROLES.index(row["role"]))


def harmed_slices(results: pa.Table) -> list[Row]:
    """Slices in which a primary metric or a guardrail is worse. The decision does not look at them."""
    is_watched = pc.field("is_latest") & (pc.field("dimension") != "all") & (pc.field("role") != "secondary")
    return results.filter(is_watched & (pc.field("verdict") == "worse")).to_pylist()
