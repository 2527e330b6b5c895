"""Reads ab_bucket_sums in batches of bounded size."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bucketwise.analysis import frames
from bucketwise.analysis.experiment import Experiment, Slice
from bucketwise.analysis.sums import (
    BLOCK_WIDTH,
    BUCKETS,
    IN_SEVERAL_VARIANTS,
    IN_UNKNOWN_VARIANT,
    LEVELS,
    UNITS,
    Rows,
    Sums,
)
from bucketwise.batching import batches

BATCH_VALUES = 50_000_000  # 400 MB
KEYS = ["computation_id", "slice", "arm", "day", "bucket", "block"]
# Most blocks use only their first few columns. Reading those apart from the wide ones saves most of the NULLs,
# and still costs only two queries a batch.
NARROW = 8


class Part(NamedTuple):
    """Consecutive slices of one experiment."""

    experiment: Experiment
    slices: Sequence[Slice]


def read_sums(frame: Any, experiments: Sequence[Experiment], batch_values: int) -> Iterator[Sums]:
    """Every part of every experiment, in order."""
    for parts in plan_batches(experiments, batch_values):
        yield from _read_batch(frame, parts)


def plan_batches(experiments: Sequence[Experiment], batch_values: int) -> Iterator[list[Part]]:
    """Small experiments share a batch and large ones are split by slices. A batch has at least one slice."""
    return batches(_sized_parts(experiments, batch_values), batch_values)


def _sized_parts(experiments: Sequence[Experiment], batch_values: int) -> Iterator[tuple[Part, int]]:
    for experiment in experiments:
        widths = [NARROW if width <= NARROW else BLOCK_WIDTH for width in _block_widths([experiment]).values()]
        day_values = len(experiment.variants) * BUCKETS * sum(len(KEYS) + n for n in widths)
        slice_values = day_values * (len(experiment.tested_days) + 1)
        step = max(1, batch_values // slice_values)
        for start in range(0, len(experiment.slices), step):
            part = Part(experiment, experiment.slices[start : start + step])
            # The whole population comes with all its days.
            yield part, slice_values * len(part.slices) + day_values * experiment.carried_days * (start == 0)


def _read_batch(frame: Any, parts: Sequence[Part]) -> Iterator[Sums]:
    widths = _block_widths(part.experiment for part in parts)
    tables: dict[int, dict[str, np.ndarray]] = {}
    for is_narrow in {width <= NARROW for width in widths.values()}:
        blocks = [block for block, width in widths.items() if (width <= NARROW) == is_narrow]
        tables |= dict.fromkeys(blocks, _read_blocks(frame, parts, blocks, max(widths[block] for block in blocks)))
    for experiment, slices in parts:
        blocks_rows = {block: _rows(table, experiment, block) for block, table in tables.items()}
        yield Sums(experiment, slices, blocks_rows, tested_only=True)


def _rows(table: dict[str, np.ndarray], experiment: Experiment, block: int) -> Rows:
    """No experiment has two parts in one batch, so its id is enough to find a part's rows."""
    is_own = (table["computation_id"] == experiment.computation_id) & (table["block"] == block)
    return Rows(table, np.flatnonzero(is_own))


def _block_widths(experiments: Iterable[Experiment]) -> dict[int, int]:
    """How many of its first columns are needed from each block."""
    columns = {UNITS, IN_SEVERAL_VARIANTS, IN_UNKNOWN_VARIANT}
    for metric in (metric for experiment in experiments for metric in experiment.metrics.values()):
        columns |= metric.columns
        if metric.kind == "quantile":
            columns.add(metric.numerator_column + max(LEVELS.values()))
    return {column // BLOCK_WIDTH: column % BLOCK_WIDTH + 1 for column in sorted(columns)}


def _read_blocks(frame: Any, parts: Sequence[Part], blocks: Sequence[int], width: int) -> dict[str, np.ndarray]:
    ranges = " or ".join(
        f"(computation_id = {experiment.computation_id} and slice in ({', '.join(str(piece.id) for piece in slices)}))"
        for experiment, slices in parts
    )
    # The plain list of ids lets the warehouse skip other computations' rows unread.
    ids = ", ".join(str(part.experiment.computation_id) for part in parts)
    where = f"computation_id in ({ids}) and block in ({', '.join(map(str, blocks))}) and ({ranges})"
    table = frames.read(frame, KEYS + [f"coalesce(sum_{n}, 0) as sum_{n}" for n in range(width)], where)
    names = KEYS + [f"sum_{n}" for n in range(width)]
    if not table.num_rows:
        return dict.fromkeys(names, np.zeros(0, int))
    # Unlike `to_numpy`, DLPack does not import pandas.
    return {name: np.from_dlpack(table[name].combine_chunks()) for name in names}
