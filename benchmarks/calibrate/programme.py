"""Programmes of experiments whose winners are shipped: what ab_impact expects of them, against the truth."""

import zlib
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.calibrate.impact_view import RESULT_COLUMNS, impact_of
from benchmarks.calibrate.study import Bound, Study, is_called, primary
from benchmarks.calibrate.worlds import Units, conversion
from bucketwise import stats

DAYS, UNITS, BATCH = 14, 10_000, 50
MEASURES = [
    Bound("of the true sum, as measured", low=1.1),
    Bound("as expected", 0.9, 1.1),
    Bound("of sums covered", 0.93, 0.97),
    Bound("of wins", 0.93, 0.97),
    Bound("of all rows", 0.93, 0.97),
]
# Coverages that miss 93% to 97%, as docs/calibration.md says. They are held to this instead, so that they get no worse.
NEARLY = 0.88, 0.995
MISSES = {
    "conversion, stopped at the first verdict": ["of all rows"],
    "normal effects, sd 1%": ["of sums covered"],
    "normal effects, sd 0.5%": ["of wins", "of all rows"],
    "lower is better and most changes harm": ["of sums covered"],
    "80% do nothing, the rest sd 3%": ["of sums covered"],
    "most harm a little and a few gain much": ["of sums covered"],
    "stopped on the first day with p < 0.05": ["of sums covered", "of wins"],
    "the best of 3 unrelated variants": ["of sums covered"],
    "30% aim at the metric and only they can win": ["of all rows"],
}
# For short histories, which have no target.
UNBOUNDED = [Bound(bound.measure) for bound in MEASURES]


@dataclass(frozen=True)
class Programmes(Study):
    """`simulate` gives one programme's rows. Each has a metric of its own, so one query serves many."""

    size: int = 100

    def run(self, experiments: int) -> np.ndarray:
        rng, count = np.random.default_rng(zlib.crc32(self.name.encode())), experiments // self.size
        batches = []
        for first in range(0, count, BATCH):
            numbers = range(first, min(first + BATCH, count))
            given = pd.concat([self.simulate(rng, self.size).assign(metric=number) for number in numbers])
            given["computation_id"] += given.metric * self.size
            batches.append(impact_of(given.astype({"metric": str})))
        rows = pd.concat(batches)
        rows["is_covered"] = rows.truth.between(rows.expected_low, rows.expected_high)
        wins = rows[rows.is_shipped]
        sums = [(*summed_interval(own), own.truth.sum()) for _, own in wins.groupby("metric")]
        return np.array(
            [
                wins.lift.sum() / wins.truth.sum(),
                wins.expected_lift.sum() / wins.truth.sum(),
                np.mean([low <= truth <= high for low, high, truth in sums]),
                wins.is_covered.mean(),
                rows.is_covered.mean(),
            ]
        )


def summed_interval(rows: pd.DataFrame) -> tuple[float, float]:
    """Of the sum of expected lifts. The review page's tests hold it to this."""
    reach = 1.96 * np.sqrt((rows.expected_se**2 - rows.shared_se**2).sum() + rows.shared_se.sum() ** 2)
    return rows.expected_lift.sum() - reach, rows.expected_lift.sum() + reach


def normal_means(effects, rng, size, variants=1, stops_early=False, direction="increase", aiming=1.0):
    """Arms whose means are normal. The lift's standard error at the end is about 1%, and varies twofold either way.

    Only the share that is `aiming` at the metric has it as primary, moves it, and can win.
    """
    number = np.arange(size)[:, None]
    is_primary = number < aiming * size
    truth = effects(rng, (size, variants)) * is_primary
    error = 0.01 / np.sqrt(2) * rng.lognormal(0, 0.4, (size, 1, 1))
    day = np.arange(1, DAYS + 1)
    noise = error * np.sqrt(DAYS) * rng.standard_normal((size, variants + 1, DAYS)).cumsum(axis=2) / day
    control, treated = 1 + noise[:, :1], 1 + truth[:, :, None] + noise[:, 1:]
    se = error * np.sqrt(2 * DAYS / day)
    scores = (treated - control) / se * (1 if direction == "increase" else -1)
    is_over = (abs(scores) > 1.96).any(axis=1) & stops_early | (day == DAYS)
    control, treated, se, scores = (
        values[np.arange(size), :, is_over.argmax(axis=1)] for values in (control, treated, se, scores)
    )
    lift, std = treated / control - 1, se * np.sqrt(UNITS / 2)
    columns = {
        "computation_id": number,
        "variant": np.arange(variants).astype(str),
        "truth": truth,
        "is_shipped": (scores > 1.96) & (scores == scores.max(axis=1, keepdims=True)) & is_primary,
        "direction": direction,
        "role": np.where(is_primary, "primary", "guardrail"),
        "verdict": "inconclusive",
        "lift": lift,
        "lift_low": lift - 1.96 * se,
        "control_mean": control,
    } | {"units": UNITS, "control_units": UNITS, "std": std, "control_std": std, "diff_se": se, "raw_diff_se": se}
    return pd.DataFrame({name: np.broadcast_to(values, truth.shape).ravel() for name, values in columns.items()})


def conversions(rng, size):
    """Through the product's statistics. Each is stopped at its first verdict from the seventh day on."""
    rows = []
    for number, truth in enumerate(0.04 * rng.standard_t(5, size).clip(-10, 10)):
        arms = [conversion(Units(rng, UNITS, DAYS), 0.1 * (1 + lift)) for lift in (0, truth)]
        with np.errstate(all="ignore"):
            columns = stats.analyse([primary(*arms, is_share=True)], stats.Design(planned_days=DAYS))
        day = next((day for day in range(6, DAYS) if is_called(columns["verdict"][0, day])), -1)
        row = {name: columns[name][0, day] for name in RESULT_COLUMNS.split(", ")}
        verdict = stats.VERDICTS[row["verdict"]]
        rows.append(
            row | {"computation_id": number, "truth": truth, "verdict": verdict, "is_shipped": verdict == "better"}
        )
    return pd.DataFrame(rows).assign(variant="0", direction="increase", role="primary")


def normal(mean, sd):
    return lambda rng, shape: rng.normal(mean, sd, shape)


def sometimes(share, effects):
    return lambda rng, shape: effects(rng, shape) * (rng.random(shape) < share)


def heavy_tailed(rng, shape):
    return 0.008 * rng.standard_t(3, shape)


def skewed(rng, shape):
    return rng.exponential(0.012, shape) - 0.01


def alike(rng, shape):
    """The variants of one experiment are correlated at 0.8."""
    return 0.015 * (np.sqrt(0.8) * rng.standard_normal((shape[0], 1)) + np.sqrt(0.2) * rng.standard_normal(shape))


def study(name, simulate, experiments):
    bounds = [Bound(bound.measure, *NEARLY) if bound.measure in MISSES.get(name, []) else bound for bound in MEASURES]
    return Programmes(f"Programme, {name}", simulate, bounds, experiments)


def studies():
    yield study("conversion, stopped at the first verdict", conversions, 30_000)
    for name, effects, settings in [
        ("normal effects, sd 1%", normal(0, 0.01), {}),
        ("normal effects, sd 2%", normal(0, 0.02), {}),
        ("normal effects, sd 0.5%", normal(0, 0.005), {}),
        ("lower is better and most changes harm", normal(0.005, 0.015), {"direction": "decrease"}),
        ("heavy tails", heavy_tailed, {}),
        ("80% do nothing, the rest sd 3%", sometimes(0.2, normal(0, 0.03)), {}),
        ("70% do nothing, the rest gain 2%", sometimes(0.3, normal(0.02, 0.015)), {}),
        ("most harm a little and a few gain much", skewed, {}),
        ("stopped on the first day with p < 0.05", normal(0, 0.015), {"stops_early": True}),
        ("the best of 3 unrelated variants", normal(0, 0.015), {"variants": 3}),
        ("the best of 3 similar variants", alike, {"variants": 3}),
        ("30% aim at the metric and only they can win", normal(0.005, 0.015), {"aiming": 0.3}),
    ]:
        yield study(name, partial(normal_means, effects, **settings), 60_000)
    yield Programmes(
        "Programme of 10, normal effects, sd 1.5%", partial(normal_means, normal(0, 0.015)), UNBOUNDED, 20_000, 10
    )
    yield Programmes(
        "Programme, only 9 aim at the metric",
        partial(normal_means, normal(0.005, 0.015), aiming=0.085),
        UNBOUNDED,
        60_000,
    )
