"""All of an experiment's health checks."""

from typing import NamedTuple

import numpy as np

from bucketwise.analysis.balance import dimension_balance, pre_period_balance
from bucketwise.analysis.checks import Check
from bucketwise.analysis.experiment import Experiment
from bucketwise.analysis.gaps import data_gaps, expired_days
from bucketwise.analysis.population import population_checks
from bucketwise.analysis.sums import UNITS, Sums


class Health(NamedTuple):
    checks: list[Check]
    units: float
    is_complete: bool


class HealthChecker:
    """Sees each part of an experiment's sums in turn."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._checks: list[Check] = []
        self._units: list[np.ndarray] = []

    def see(self, sums: Sums) -> None:
        self._units.append(sums.history(sums.slices).running(UNITS))

    def see_whole_population(self, history: Sums) -> None:
        self._checks += [*population_checks(history), *pre_period_balance(history)]

    def health(self) -> Health:
        units = np.concatenate(self._units, axis=1)
        total = units[:, 0, -1].sum()
        gaps, is_loaded = data_gaps(self._experiment)
        checks = [*self._checks, *dimension_balance(self._experiment, units), *gaps, *expired_days(self._experiment)]
        # With no units the assignments may be yet to load, so the experiment must not freeze.
        return Health(checks, total, is_loaded and total > 0)
