"""Moves Arrow data in and out of the frames that dbt gives a Python model: DuckDB, BigFrames or Spark."""

from collections.abc import Sequence
from tempfile import TemporaryFile
from typing import Any

import pyarrow as pa

_SPARK_TYPES = {pa.int64(): "long", pa.float64(): "double", pa.bool_(): "boolean", pa.string(): "string"}
_ROWS_PER_SPARK_TASK = 20_000


def read(frame: Any, columns: Sequence[str], where: str) -> pa.Table:
    """Select SQL expressions from a frame. The engine filters, so only the wanted rows reach Python.

    An empty result may have no columns.
    """
    engine = _engine(frame)
    if engine == "bigframes":
        query = f"select {', '.join(columns)} from ({frame.sql}) where {where}"
        return frame._session.bqclient.query(query).to_arrow()
    rows = frame.filter(where)
    rows = rows.selectExpr(*columns) if engine == "pyspark" else rows.project(", ".join(columns))
    if engine == "pyspark":
        batches = rows._collect_as_arrow()  # Spark 3 has no public way to Arrow, and pandas turns NULLs into NaN.
        return pa.Table.from_batches(batches) if batches else pa.table({})
    return rows.to_arrow_table()


def write(session: Any, batches: pa.RecordBatchReader) -> Any:
    """What the model must return for dbt to store these rows. DuckDB takes them batch by batch."""
    engine = _engine(session)
    if engine not in ("bigframes", "pyspark"):
        return _through_a_file(batches)
    fields = [field.with_type(pa.string()) if pa.types.is_dictionary(field.type) else field for field in batches.schema]
    table = batches.read_all().cast(pa.schema(fields))
    if engine == "bigframes":
        return session.read_arrow(table)
    # The rows travel as Arrow, since Python objects for all of them would not fit on the driver.
    tasks = table.to_batches(_ROWS_PER_SPARK_TASK)
    rows = session.sparkContext.parallelize(tasks).flatMap(lambda batch: batch.to_pylist())
    return session.createDataFrame(rows, ", ".join(f"`{field.name}` {_SPARK_TYPES[field.type]}" for field in fields))


def _through_a_file(batches: pa.RecordBatchReader) -> pa.RecordBatchReader:
    """Made while DuckDB waits for them, the batches would have their own queries run on one thread."""
    file = TemporaryFile()  # noqa: SIM115 (The reader keeps it open.)
    with pa.ipc.new_stream(file, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
    file.seek(0)
    return pa.ipc.open_stream(file)


def _engine(frame_or_session: Any) -> str:
    return type(frame_or_session).__module__.partition(".")[0]
