"""Reads ab_bucket_sums in batches of bounded size, and turns its daily increments into cumulative arrays."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from bucketwise.analysis import frames
from bucketwise.analysis.experiment import WHOLE, Experiment, Slice

BUCKETS = 200
BLOCK_WIDTH = 48
BATCH_ROWS = 500_000

# The first columns of block 0 count units.
UNITS, IN_SEVERAL_VARIANTS, IN_UNKNOWN_VARIANT = 0, 1, 2
# A quantile's block also has rows of levels, in this bucket and these positions.
LEVELS_BUCKET = -1
LEVELS = {"value": 2, "low": 3, "high": 4, "width": 5, "tied_share": 6, "day_value": 7}

_KEYS = ["computation_id", "slice", "arm", "day", "bucket", "block"]


class Part(NamedTuple):
    """Consecutive slices of one experiment."""

    experiment: Experiment
    slices: Sequence[Slice]


class _Places(NamedTuple):
    """Some rows of a batch, and where each belongs in a flattened array without and with buckets."""

    rows: np.ndarray
    cells: np.ndarray
    buckets: np.ndarray


class Sums:
    """The sums of a part, as arrays over (arm, slice, day)."""

    def __init__(self, part: Part, batch: dict[str, np.ndarray]) -> None:
        self.experiment, self.slices = part
        self._batch = batch
        self._shape = (len(self.experiment.variants), len(self.slices), len(self.experiment.days))
        self._ids = np.array([piece.id for piece in self.slices])
        self._rows = np.flatnonzero(
            (batch["computation_id"] == self.experiment.computation_id)
            & (batch["slice"] >= self._ids[0])
            & (batch["slice"] <= self._ids[-1])
        )
        self._places: dict[tuple[int, bool], _Places] = {}
        self._cumulative: dict[int, np.ndarray] = {}

    def cumulative(self, column: int) -> np.ndarray:
        """Totals up to each day, with a last axis of buckets. Metrics that share a column share this array."""
        if column not in self._cumulative:
            places = self._locate(column)
            totals = np.zeros((*self._shape, BUCKETS))
            totals.ravel()[places.buckets] = self._values(column, places.rows)
            with np.errstate(invalid="ignore", over="ignore"):
                for day in range(1, self._shape[-1]):  # Several times faster than cumsum along an inner axis.
                    totals[:, :, day] += totals[:, :, day - 1]
            self._cumulative[column] = totals
        return self._cumulative[column]

    def daily(self, column: int) -> np.ndarray:
        """Each day's own total over all buckets."""
        places = self._locate(column)
        totals = np.bincount(places.cells, self._values(column, places.rows), math.prod(self._shape))
        return totals.reshape(self._shape)

    def level(self, column: int, name: str) -> np.ndarray:
        """A level of the quantile whose numerator is this column; NaN while an arm has no rows."""
        places = self._locate(column, levels=True)
        level = np.full(self._shape, np.nan)
        level.ravel()[places.cells] = self._values(LEVELS[name], places.rows)
        return level

    def left_out(self, column: int) -> np.ndarray:
        """How many units had been left out for one reason by each day. They may be in no declared arm."""
        rows = self._rows[(self._batch["block"][self._rows] == 0) & (self._batch["slice"][self._rows] == WHOLE.id)]
        days = self._batch["day"][rows] - self.experiment.first_day
        return np.bincount(days, self._values(column, rows), self._shape[-1]).cumsum()

    def _values(self, column: int, rows: np.ndarray) -> np.ndarray:
        return self._batch[f"sum_{column % BLOCK_WIDTH}"][rows]

    def _locate(self, column: int, levels: bool = False) -> _Places:
        batch, block = self._batch, column // BLOCK_WIDTH
        if (block, levels) not in self._places:
            rows = self._rows[batch["block"][self._rows] == block]
            rows = rows[(batch["arm"][rows] >= 0) & ((batch["bucket"][rows] == LEVELS_BUCKET) == levels)]
            slices = np.searchsorted(self._ids, batch["slice"][rows])
            days = batch["day"][rows] - self.experiment.first_day
            cells = np.ravel_multi_index((batch["arm"][rows], slices, days), self._shape)
            self._places[block, levels] = _Places(rows, cells, cells * BUCKETS + batch["bucket"][rows])
        return self._places[block, levels]


def read_sums(frame: Any, experiments: Sequence[Experiment], batch_rows: int = BATCH_ROWS) -> Iterator[Sums]:
    """Every part of every experiment, in order, with one batch in memory at a time."""
    for parts in plan_batches(experiments, batch_rows):
        columns = set().union(*(_needed_columns(part.experiment) for part in parts))
        sums = [f"coalesce(sum_{n}, 0) as sum_{n}" for n in sorted({column % BLOCK_WIDTH for column in columns})]
        batch = _to_numpy(frames.read(frame, _KEYS + sums, _condition(parts)))
        for part in parts:
            yield Sums(part, batch)
        del batch


def plan_batches(experiments: Sequence[Experiment], batch_rows: int) -> Iterator[list[Part]]:
    """Small experiments share a batch and large ones are split by slices. A batch has at least one slice."""
    parts: list[Part] = []
    room = batch_rows
    for experiment in experiments:
        blocks = len({column // BLOCK_WIDTH for column in _needed_columns(experiment)})
        slice_rows = len(experiment.variants) * len(experiment.days) * BUCKETS * blocks
        step = max(1, batch_rows // slice_rows)
        for start in range(0, len(experiment.slices), step):
            part = Part(experiment, experiment.slices[start : start + step])
            if parts and slice_rows * len(part.slices) > room:
                yield parts
                parts, room = [], batch_rows
            parts.append(part)
            room -= slice_rows * len(part.slices)
    if parts:
        yield parts


def _needed_columns(experiment: Experiment) -> set[int]:
    columns = {UNITS, IN_SEVERAL_VARIANTS, IN_UNKNOWN_VARIANT}
    for metric in experiment.metrics.values():
        columns |= metric.columns
        if metric.kind == "quantile":
            columns |= {metric.numerator_column + position for position in LEVELS.values()}
    return columns


def _condition(parts: Sequence[Part]) -> str:
    ranges = " or ".join(
        f"(computation_id = {experiment.computation_id} and slice between {slices[0].id} and {slices[-1].id})"
        for experiment, slices in parts
    )
    # The plain list lets the warehouse skip other computations' partitions.
    return f"computation_id in ({', '.join(str(part.experiment.computation_id) for part in parts)}) and ({ranges})"


def _to_numpy(table: pa.Table) -> dict[str, np.ndarray]:
    """For columns without NULLs. Unlike `to_numpy`, this does not import pandas."""
    return {
        name: np.from_dlpack(column.combine_chunks()) if len(column) else np.zeros(0, int)
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
