"""The check that a metric's values can be added up."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bucketwise.analysis.checks import FAIL, WARN, Check
from bucketwise.analysis.experiment import WHOLE, Experiment, Metric, date_of
from bucketwise.analysis.results import Results
from bucketwise.analysis.wording import listed
from bucketwise.stats import Reason


def infinite_values(experiment: Experiment, results: Results) -> Iterator[Check]:
    """A check for each metric that has any."""
    spoiled: dict[str, np.ndarray] = {}
    for row, (metric, _, piece) in enumerate(results.subjects):
        if piece == WHOLE and (is_infinite := results.columns["reason"][row] == Reason.NOT_FINITE).any():
            spoiled[metric.name] = spoiled.get(metric.name, False) | is_infinite
    for name, is_infinite in spoiled.items():
        metric = experiment.metrics[name]
        detail = partial(_describe, experiment, metric, experiment.days[is_infinite.argmax()])
        status = is_infinite * (FAIL if metric.decides else WARN)
        yield Check("infinite_values", name, status, is_infinite.astype(float), detail)


def _describe(experiment: Experiment, metric: Metric, first_day: int, day: int) -> str:
    # Format 1 named only a metric's facts.
    details = [part.details for part in experiment.inputs(metric)]
    observations = sorted({name for part in details for name in part.get("observations") or part["facts"]})
    return (
        f"{metric.name} cannot be computed from {date_of(first_day)} on, because a value of {listed(observations)} is "
        "infinite (inf) or too large to add. Correct that row, or leave it out with the observation's `where`."
    )
