"""Moves Arrow data in and out of the frames that dbt gives a Python model: DuckDB, BigFrames or Spark."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa


def read(frame: Any, columns: Sequence[str], where: str, *, distinct: bool = False) -> pa.Table:
    """Select SQL expressions from a frame. The engine filters, so only the wanted rows reach Python."""
    engine = _engine(frame)
    if engine == "bigframes":
        query = f"select {'distinct' if distinct else ''} {', '.join(columns)} from ({frame.sql}) where {where}"
        return frame._session.bqclient.query(query).to_arrow()
    rows = frame.filter(where)
    rows = rows.selectExpr(*columns) if engine == "pyspark" else rows.project(", ".join(columns))
    if distinct:
        rows = rows.distinct()
    if engine == "pyspark":
        # Through pandas, an integer column with a NULL would turn into floats.
        return pa.Table.from_pylist([row.asDict() for row in rows.collect()])
    return rows.to_arrow_table()


def write(session: Any, batches: pa.RecordBatchReader) -> Any:
    """What the model must return for dbt to store these rows. DuckDB takes them batch by batch."""
    engine = _engine(session)
    if engine not in ("bigframes", "pyspark"):
        return batches
    types = {pa.int64(): "long", pa.float64(): "double", pa.bool_(): "boolean"}
    text_decoded = [field.with_type(field.type if field.type in types else pa.string()) for field in batches.schema]
    table = batches.read_all().cast(pa.schema(text_decoded))
    if engine == "bigframes":
        return session.read_arrow(table)
    schema = ", ".join(f"`{field.name}` {types.get(field.type, 'string')}" for field in table.schema)
    return session.createDataFrame(table.to_pylist(), schema)


def _engine(frame_or_session: Any) -> str:
    return type(frame_or_session).__module__.partition(".")[0]
