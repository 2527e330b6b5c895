"""Turns rows of ab_bucket_sums, which hold daily increments, into arrays."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bucketwise.analysis.experiment import WHOLE, Experiment, Slice
from bucketwise.stats.linear import total

BUCKETS = 200
BLOCK_WIDTH = 48

# The first columns of block 0 count units.
UNITS, IN_SEVERAL_VARIANTS, IN_UNKNOWN_VARIANT = 0, 1, 2
# A quantile's block also has rows of levels, in this bucket and these positions.
LEVELS_BUCKET = -1
LEVELS = {"value": 2, "low": 3, "high": 4, "width": 5, "tied_share": 6, "day_value": 7}


class Rows(NamedTuple):
    """Some of the rows of a table that was read."""

    table: Mapping[str, np.ndarray]
    positions: np.ndarray

    def column(self, name: str) -> np.ndarray:
        return self.table[name][self.positions]

    def sums(self, column: int) -> np.ndarray:
        return self.column(f"sum_{column % BLOCK_WIDTH}")

    def where(self, keep: np.ndarray) -> "Rows":
        return Rows(self.table, self.positions[keep])


class _Places(NamedTuple):
    """Where each row belongs in a flattened array, without and with an axis of buckets."""

    rows: Rows
    cells: np.ndarray
    buckets: np.ndarray


class _Totals(NamedTuple):
    daily: np.ndarray
    cumulative: np.ndarray


class Sums:
    """Some slices of one experiment, as arrays over (arm, slice, day)."""

    def __init__(self, experiment: Experiment, slices: Sequence[Slice], blocks: Mapping[int, Rows]) -> None:
        self.experiment = experiment
        self.slices = slices
        self.shape = (len(experiment.variants), len(slices), len(experiment.days))
        self._blocks = blocks
        self._places: dict[tuple[int, bool], _Places] = {}
        self._columns: dict[int, _Totals] = {}

    def cumulative(self, column: int) -> np.ndarray:
        """Totals up to each day, with a last axis of buckets. Metrics that share a column share this array."""
        return self._totals(column).cumulative

    def daily(self, column: int) -> np.ndarray:
        """Each day's own total over all buckets."""
        return self._totals(column).daily

    def level(self, column: int, name: str) -> np.ndarray:
        """A level of the quantile whose numerator is this column; NaN while an arm has no rows."""
        places = self._locate(column, levels=True)
        level = np.full(self.shape, np.nan)
        level.ravel()[places.cells] = places.rows.sums(LEVELS[name])
        return level

    def left_out(self, column: int) -> np.ndarray:
        """How many units had been left out for one reason by each day. They may be in no declared arm."""
        rows = self._blocks[0].where(self._blocks[0].column("slice") == WHOLE.id)
        return np.bincount(rows.column("day") - self.experiment.first_day, rows.sums(column), self.shape[-1]).cumsum()

    @np.errstate(invalid="ignore", over="ignore")
    def _totals(self, column: int) -> _Totals:
        if column not in self._columns:
            places = self._locate(column)
            buckets = np.zeros((*self.shape, BUCKETS))
            buckets.ravel()[places.buckets] = places.rows.sums(column)
            daily = total(buckets)
            for day in range(1, self.shape[-1]):  # Faster than cumsum along an inner axis.
                buckets[:, :, day] += buckets[:, :, day - 1]
            self._columns[column] = _Totals(daily, buckets)
        return self._columns[column]

    def _locate(self, column: int, levels: bool = False) -> _Places:
        block = column // BLOCK_WIDTH
        if (block, levels) not in self._places:
            rows = self._blocks[block]
            rows = rows.where((rows.column("arm") >= 0) & ((rows.column("bucket") == LEVELS_BUCKET) == levels))
            ids = np.array([piece.id for piece in self.slices])
            by_id = ids.argsort()
            slices = by_id[np.searchsorted(ids[by_id], rows.column("slice"))]
            days = rows.column("day") - self.experiment.first_day
            cells = np.ravel_multi_index((rows.column("arm"), slices, days), self.shape)
            self._places[block, levels] = _Places(rows, cells, cells * BUCKETS + rows.column("bucket"))
        return self._places[block, levels]
