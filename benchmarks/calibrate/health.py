"""A healthy A/A experiment with 50 metrics and 3 dimensions, put through every health check."""

import numpy as np

from bucketwise.analysis.experiment import WHOLE, Coverage, Experiment, Metric, Slice
from bucketwise.analysis.health import HealthChecker
from bucketwise.analysis.sums import BLOCK_WIDTH, BUCKETS, Rows, Sums

UNITS = 5000
DAYS = 14
METRICS = 50
# Shares of the units. Countries have a long tail of rare values.
DIMENSIONS = {"platform": [0.5, 0.3, 0.2], "is_new": [0.9, 0.1], "country": 1 / np.arange(1, 31) ** 2}
ROWS_A_DAY = {"assignments": UNITS / DAYS, "events": 5000, "orders": 40, "refunds": 2}


def ends_with_warning(rng: np.random.Generator) -> bool:
    share = rng.choice([0.5, 0.1])
    cells = (rng.random(UNITS) < share) * BUCKETS + rng.integers(0, BUCKETS, UNITS)
    slices, members = [WHOLE], [np.ones(UNITS)]
    for slicing, (dimension, shares) in enumerate(DIMENSIONS.items(), start=1):
        values = rng.choice(len(shares), UNITS, p=shares / np.sum(shares))
        for value in np.unique(values):
            slices.append(Slice(len(slices), slicing, dimension, str(value)))
            members.append(values == value)

    blocks = {0: _block(cells, [[member, 0 * member, 0 * member] for member in members])}
    metrics = {}
    for index, rate in enumerate(np.geomspace(0.002, 2, METRICS)):
        rows, rows_before = rng.poisson(rate, (2, UNITS))
        # Conversion, counts and skewed revenue take turns.
        before = [rows_before > 0, rows_before, rows_before * rng.lognormal(0, 1.5, UNITS)][index % 3]
        blocks[index + 1] = _block(cells, [[rows, before]])
        metrics[str(index)] = _metric(str(index), BLOCK_WIDTH * (index + 1))

    experiment = Experiment(
        computation_id=1,
        first_day=0,
        last_day=DAYS - 1,
        planned_last_day=DAYS - 1,
        stopped_day=None,
        enrol_last_day=None,
        has_ended=True,
        alpha=0.05,
        power=0.8,
        variants=[{"name": "a", "weight": 1 - share}, {"name": "b", "weight": share}],
        slicings=[{"name": name, "fact_dimensions": []} for name in ["all", *DIMENSIONS]],
        metrics=metrics,
        slices=slices,
        coverage=_coverage(rng),
        unknown_variants=[],
    )
    checker = HealthChecker(experiment)
    # Metrics are checked on the whole population only, so the other slices come as a part without them.
    whole = blocks[0].column("slice") == WHOLE.id
    population = Sums(experiment, slices[:1], blocks | {0: blocks[0].where(whole)})
    checker.see(population)
    checker.see_whole_population(population)
    checker.see(Sums(experiment, slices[1:], {0: blocks[0].where(~whole)}))
    return any(check.status[-1] for check in checker.health().checks)


def _block(cells: np.ndarray, columns_by_slice: list) -> Rows:
    """Sums of the units' values. Only the last day's checks are read, so all of them fall on it."""
    slices, arm, bucket = np.indices((len(columns_by_slice), 2, BUCKETS)).reshape(3, -1)
    table = {"slice": slices, "arm": arm, "bucket": bucket, "day": np.full_like(arm, DAYS - 1)}
    for position, column in enumerate(zip(*columns_by_slice, strict=True)):
        table[f"sum_{position}"] = np.concatenate([np.bincount(cells, values, 2 * BUCKETS) for values in column])
    return Rows(table, np.arange(len(arm)))


def _metric(name: str, column: int) -> Metric:
    return Metric(
        name=name,
        role="secondary",
        kind="ratio",
        direction="increase",
        margin=None,
        is_share=False,
        is_plain=True,
        details={"facts": ["events"], "dimensions": []},
        numerator_column=column,
        denominator_column=0,
        units_column=0,
        rows_column=column,
        pre_numerator_column=column + 1,
        pre_denominator_column=0,
    )


def _coverage(rng: np.random.Generator) -> list[Coverage]:
    """Rows arrive at random moments. Facts are also read for two weeks before the start."""
    return [
        Coverage(kind, table, day, rows, 86_400 * rng.beta(1, rows))
        for table, rate in ROWS_A_DAY.items()
        for kind in ["assignment" if table == "assignments" else "fact"]
        for day in range(-14 * (kind == "fact"), DAYS)
        if (rows := int(rng.poisson(rate)))
    ]
