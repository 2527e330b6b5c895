"""A quick part of `make calibrate`: fewer experiments, so each bound is eased by the noise that this adds."""

import numpy as np
import pytest

from benchmarks.calibrate.catalogue import STUDIES

EXPERIMENTS = 400
QUICK = [
    "A/A, 14 days, 10% conversion, 50/50",
    "A/A, 14 days, revenue, 97.5/2.5",
    "A/A, 14 days, p50, 60 units an arm",
    "A/A, 90 days, 30% conversion, 60 units an arm",
    "A/A, cities whose sizes have sigma 0.5, 20 / 20",
    "The same effect with no end",
    "Equal means, variant's sd is 3 times control's, 90/10",
    "A/A, 5 primary metrics, 3 arms",
    "An effect that one test finds 80% of the time",
    "An effect in 10 metrics correlated at 0.95",
    "Mann-Whitney, A/A, 1% conversion, 36,000 / 4,000",
    "Mann-Whitney, A/A, 0.3% conversion, 170,000 / 165,000",
    "Mann-Whitney, A/A, 30% conversion, 60 / 60",
    "Lift of 100%, 0.5% conversion",
    "Lift of 5% in p90, correlated rows",
    "Lift of 10% in orders - 0.3 * refunds, CUPED",
    "CUPED, pre-period correlation of 0.7",
    "Trend: only early units respond",
    "Trend: only late units respond",
    "Slice: the same lift on different baselines",
    "Bucket: borderline lift in conversion",
]


@pytest.mark.parametrize("name", QUICK)
def test_bounds_hold(name):
    study = STUDIES[name]
    for bound, value in zip(study.bounds, study.run(EXPERIMENTS), strict=True):
        edge = abs(bound.high if np.isinf(bound.low) else bound.low)
        noise = 2 * np.sqrt(edge * (1 - edge) / EXPERIMENTS)
        assert bound.low - noise <= value <= bound.high + noise, bound.measure
