"""The check that a metric's values can be added up."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bucketwise import stats
from bucketwise.analysis.checks import FAIL, WARN, Check
from bucketwise.analysis.comparisons import comparisons_of, design
from bucketwise.analysis.experiment import Experiment, Metric, date_of
from bucketwise.analysis.sums import Sums
from bucketwise.analysis.wording import listed
from bucketwise.stats import Reason

# Far below the totals whose squares overflow.
TOO_LARGE = 1e50


def infinite_values(history: Sums) -> Iterator[Check]:
    """A check for each metric that has any in the whole population, which must be the first slice of `history`."""
    experiment = history.experiment
    for metric in (metric for metric in experiment.shown_metrics if _is_suspect(history, metric)):
        is_infinite = np.zeros(len(experiment.days), bool)
        for _, comparison in comparisons_of(history, metric):
            is_infinite |= stats.analyse([comparison], design(experiment))["reason"][0] == Reason.NOT_FINITE
        if is_infinite.any():
            detail = partial(_describe, experiment, metric, experiment.days[is_infinite.argmax()])
            status = is_infinite * (FAIL if metric.decides else WARN)
            yield Check("infinite_values", metric.name, status, is_infinite.astype(float), detail)


def _is_suspect(history: Sums, metric: Metric) -> bool:
    """A quick test, which only a plain ratio can pass."""
    return metric.kind != "ratio" or not all((abs(history.daily(n)[:, 0]) < TOO_LARGE).all() for n in metric.columns)


def _describe(experiment: Experiment, metric: Metric, first_day: int, day: int) -> str:
    # Format 1 named only a metric's facts.
    details = [part.details for part in experiment.inputs(metric)]
    observations = sorted({name for part in details for name in part.get("observations") or part["facts"]})
    return (
        f"{metric.name} cannot be computed from {date_of(first_day)} on, because a value of {listed(observations)} is "
        "infinite (inf) or too large to add. Correct that row, or leave it out with the observation's `where`."
    )
