"""Turns rows of ab_bucket_sums, which hold daily increments, into arrays."""

from collections.abc import Mapping, Sequence
from functools import cached_property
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


class Sums:
    """Some slices of one experiment, as arrays over (arm, slice, day).

    With `tested_only` the days are those to be tested. Rows of earlier ones still count toward totals.
    """

    def __init__(
        self, experiment: Experiment, slices: Sequence[Slice], blocks: Mapping[int, Rows], tested_only: bool = False
    ) -> None:
        self.experiment = experiment
        self.slices = slices
        days = experiment.tested_days if tested_only else experiment.days
        self.lacks_days = len(days) < len(experiment.days)
        self.shape = (len(experiment.variants), len(slices), len(days))
        # Arrays have one more day in front, for all those before.
        self._opening_day = days[0] - 1
        self._padded = (*self.shape[:2], len(days) + 1)
        self._blocks = blocks
        self._places: dict[tuple[int, bool], _Places] = {}
        self._buckets: dict[int, np.ndarray] = {}
        self._days: dict[int, np.ndarray] = {}

    @property
    def whole_history(self) -> "Sums":
        # Never kept where it is this object: the arrays would then stay in memory until Python next looks for cycles.
        return self._longer_history if self.lacks_days else self.history([WHOLE])

    @cached_property
    def _longer_history(self) -> "Sums":
        return self.history([WHOLE])

    def history(self, slices: Sequence[Slice]) -> "Sums":
        """All days of some of these slices. Of any but the whole population, only the units are known by day."""
        if not self.experiment.carried_days and slices[0] == self.slices[0]:
            return self
        ids = [piece.id for piece in slices]
        blocks = self._blocks if slices == [WHOLE] else {0: self._blocks[0]}
        own = {block: rows.where(np.isin(rows.column("slice"), ids)) for block, rows in blocks.items()}
        return Sums(self.experiment, slices, own)

    @np.errstate(invalid="ignore", over="ignore")
    def cumulative(self, column: int) -> np.ndarray:
        """Totals up to each day, with a last axis of buckets. Metrics that share a column share this array."""
        if column not in self._buckets:
            places = self._locate(column)
            buckets = _added(places.buckets, places.rows.sums(column), (*self._padded, BUCKETS))
            self._days.setdefault(column, total(buckets))
            for day in range(1, self._padded[-1]):  # Faster than cumsum along an inner axis.
                buckets[:, :, day] += buckets[:, :, day - 1]
            self._buckets[column] = np.ascontiguousarray(buckets[:, :, 1:])
        return self._buckets[column]

    def daily(self, column: int) -> np.ndarray:
        """Each day's own total over all buckets."""
        return self._by_day(column)[:, :, 1:]

    @np.errstate(invalid="ignore", over="ignore")
    def running(self, column: int) -> np.ndarray:
        """The total over all buckets up to each day."""
        return self._by_day(column).cumsum(-1)[:, :, 1:]

    def level(self, column: int, name: str) -> np.ndarray:
        """A level of the quantile whose numerator is this column; NaN while an arm has no rows."""
        places = self._locate(column, levels=True)
        level = np.full(self._padded, np.nan)
        level.ravel()[places.cells] = places.rows.sums(LEVELS[name])
        return level[:, :, 1:]

    def left_out(self, column: int) -> np.ndarray:
        """How many units had been left out for one reason by each day. They may be in no declared arm."""
        rows = self._blocks[0].where(self._blocks[0].column("slice") == WHOLE.id)
        return _added(self._day_index(rows), rows.sums(column), self._padded[-1:]).cumsum()[1:]

    def _by_day(self, column: int) -> np.ndarray:
        if column not in self._days:
            places = self._locate(column)
            self._days[column] = _added(places.cells, places.rows.sums(column), self._padded)
        return self._days[column]

    def _day_index(self, rows: Rows) -> np.ndarray:
        return np.maximum(rows.column("day") - self._opening_day, 0)

    def _locate(self, column: int, levels: bool = False) -> _Places:
        block = column // BLOCK_WIDTH
        if (block, levels) not in self._places:
            rows = self._blocks[block]
            rows = rows.where((rows.column("arm") >= 0) & ((rows.column("bucket") == LEVELS_BUCKET) == levels))
            ids = np.array([piece.id for piece in self.slices])
            by_id = ids.argsort()
            slices = by_id[np.searchsorted(ids[by_id], rows.column("slice"))]
            cells = np.ravel_multi_index((rows.column("arm"), slices, self._day_index(rows)), self._padded)
            self._places[block, levels] = _Places(rows, cells, cells * BUCKETS + rows.column("bucket"))
        return self._places[block, levels]


def _added(positions: np.ndarray, values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """An array with each value added at its position. Several may share one, as when a leaver is subtracted."""
    return np.bincount(positions, values, int(np.prod(shape))).astype(float, copy=False).reshape(shape)
