"""An experiment's history, in parts that its page loads when they are asked for.

A page on disk may not fetch, so the parts are packed into scripts. Each is named by its content, so a page can never
show the numbers of another report, from a browser's cache or a folder that was rewritten under it.
"""

import hashlib
from collections.abc import Generator, Iterator
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from bucketwise.report.folder import File
from bucketwise.report.tables import Tables

SCRIPT_SIZE = 1_000_000
SLICE = ["dimension", "dimension_value"]
# Enough to list a metric's slices side by side.
BRIEF_COLUMNS = [
    "metric",
    "variant",
    *SLICE,
    "verdict",
    "lift",
    "lift_low",
    "lift_high",
    "sequential_low",
    "p_adjusted",
]

Key = tuple[str, ...]


def history_scripts(stem: str, tables: Tables) -> Generator[File, None, list[tuple[Key, str]]]:
    """Yields the scripts, and returns each part's key with the name of the one that holds it."""
    index = []
    for pack in _packs(_parts(tables)):
        text = "".join(pack.values())
        name = f"{stem}.{hashlib.sha256(text.encode()).hexdigest()[:12]}.js"
        index += [(key, name) for key in pack]
        yield name, text
    return index


def by_column(table: pa.Table) -> dict[str, Any]:
    """Each column as a list. Text and dates repeat, so they are distinct `values` and each row's place in those."""

    def encode(column: pa.ChunkedArray) -> Any:
        if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
            return column.to_pylist()
        values = column.unique()
        return {"values": values.to_pylist(), "places": pc.index_in(column, values).to_pylist()}

    return {name: encode(table[name]) for name in table.column_names}


def _parts(tables: Tables) -> Iterator[tuple[Key, Tables]]:
    for values in _distinct(tables["results"], SLICE):
        yield (
            ("slice", *values),
            {name: _rows(tables[name], SLICE, values) for name in ["results", "daily", "histograms"]},
        )
    briefs = tables["results"].select([*BRIEF_COLUMNS, "as_of_date"])
    for values in _distinct(briefs, ["as_of_date"]):
        yield ("day", str(values[0])), {"results": _rows(briefs, ["as_of_date"], values)}
    for values in _distinct(tables["windows"], SLICE):
        yield ("windows", *values), {"windows": _rows(tables["windows"], SLICE, values)}


def _packs(parts: Iterator[tuple[Key, Tables]]) -> Iterator[dict[Key, str]]:
    pack: dict[Key, str] = {}
    for key, tables in parts:
        part = {"key": key, "tables": {name: by_column(table) for name, table in tables.items()}}
        pack[key] = f"receivePart({msgspec.json.encode(part).decode()});\n"
        if sum(map(len, pack.values())) > SCRIPT_SIZE:
            yield pack
            pack = {}
    if pack:
        yield pack


def _distinct(table: pa.Table, columns: list[str]) -> list[tuple]:
    found = table.group_by(columns).aggregate([]).to_pylist() if len(table) else []
    return sorted(tuple(row[column] for column in columns) for row in found)


def _rows(table: pa.Table, columns: list[str], values: tuple) -> pa.Table:
    wanted = pc.scalar(True)
    for column, value in zip(columns, values, strict=True):
        wanted &= pc.field(column) == value
    return table.filter(wanted)
