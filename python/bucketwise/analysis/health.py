"""All of an experiment's health checks."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bucketwise.analysis.acceptance import with_acceptance
from bucketwise.analysis.balance import dimension_balance, pre_period_balance
from bucketwise.analysis.checks import FAIL, Check
from bucketwise.analysis.drift import split_drift
from bucketwise.analysis.experiment import Experiment
from bucketwise.analysis.gaps import data_gaps, expired_days
from bucketwise.analysis.plan_changes import plan_changed
from bucketwise.analysis.population import population_checks
from bucketwise.analysis.sums import UNITS, Sums
from bucketwise.analysis.uncounted_rows import before_entry, missing_ids, missing_times
from bucketwise.analysis.uneven_logging import uneven_logging
from bucketwise.analysis.values import infinite_values

# When these fail, no metric's arms can be compared.
SPLIT_CHECKS = ("split_drift", "sample_ratio")


class Health(NamedTuple):
    checks: list[Check]
    units: float

    @property
    def is_complete(self) -> bool:
        return not any(check.delays_freezing for check in self.checks)

    @property
    def has_broken_split(self) -> np.ndarray:
        return np.any([check.status == FAIL for check in self.checks if check.name in SPLIT_CHECKS], axis=0)


class HealthChecker:
    """Sees each part of an experiment's sums in turn."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._checks: list[Check] = []
        self._units: list[np.ndarray] = []

    def see(self, sums: Sums) -> None:
        self._units.append(sums.history(sums.slices).running(UNITS))

    def see_whole_population(self, history: Sums) -> None:
        self._checks += [*population_checks(history), *pre_period_balance(history), *infinite_values(history)]
        for name, columns in self._experiment.watched.items():
            self._checks.append(uneven_logging(history, name, columns))
            if "hour_before_entry" in columns:  # Only a fact with times has it.
                self._checks += [before_entry(history, name, columns), missing_ids(self._experiment, name)]

    def health(self) -> Health:
        experiment, units = self._experiment, np.concatenate(self._units, axis=1)
        entering = np.diff(units[:, 0], prepend=0)
        # A decision's reason quotes the first that fails, so causes come before their symptoms.
        checks = [
            split_drift(experiment, entering),
            *self._checks,
            *missing_times(experiment, units[:, 0, -1]),
            *dimension_balance(experiment, units),
            *data_gaps(experiment, entering.sum(0)),
            *expired_days(experiment),
            *plan_changed(experiment),
        ]
        return Health([with_acceptance(experiment, check) for check in _one_a_subject(checks)], units[:, 0, -1].sum())


def _one_a_subject(checks: Iterable[Check]) -> Iterable[Check]:
    """An observation may have the name of its fact."""
    merged: dict[tuple[str, str], Check] = {}
    for check in checks:
        key = check.name, check.subject
        merged[key] = _worse(merged[key], check) if key in merged else check
    return merged.values()


def _worse(first: Check, second: Check) -> Check:
    is_second = second.status > first.status
    return replace(
        first,
        **{
            name: np.where(is_second, getattr(second, name), getattr(first, name))
            for name in ("status", "value", "p_value")
        },
        detail=lambda day: (second if is_second[day] else first).detail(day),
        awaits_rows=first.awaits_rows or second.awaits_rows,
    )
