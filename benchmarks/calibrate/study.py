"""A simulation, and the bounds that its results must keep."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bucketwise import stats


@dataclass(frozen=True)
class Bound:
    measure: str
    low: float = -np.inf
    high: float = np.inf

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    def __str__(self) -> str:
        if np.isinf(self.low) and np.isinf(self.high):
            return "none"
        if np.isinf(self.low):
            return f"at most {100 * self.high:g}%"
        if np.isinf(self.high):
            return f"at least {100 * self.low:g}%"
        return f"{100 * self.low:g}% to {100 * self.high:g}%"


@dataclass(frozen=True)
class Study:
    name: str
    simulate: Callable[[np.random.Generator], float | Sequence[float]]  # one experiment: a number for each bound
    bounds: Sequence[Bound]
    experiments: int = 2000

    def run(self, experiments: int) -> np.ndarray:
        """The mean of each measure. The name seeds the run, so no study depends on another."""
        rng = np.random.default_rng(zlib.crc32(self.name.encode()))
        with np.errstate(all="ignore"):
            return np.mean([np.atleast_1d(self.simulate(rng)) for _ in range(experiments)], axis=0)


def rarely(measure: str) -> Bound:
    return Bound(measure, high=0.06)


def primary(control: stats.Arm, variant: stats.Arm, **settings) -> stats.Comparison:
    return stats.Comparison(control, variant, **{"role": "primary", "variant_name": "variant"} | settings)


def latest(comparison: stats.Comparison) -> dict[str, float]:
    """The whole population's row on the planned last day of a one-day experiment."""
    return {name: column[0, -1] for name, column in stats.analyse([comparison], stats.Design(planned_days=1)).items()}


def is_called(verdicts: np.ndarray) -> np.ndarray:
    return (verdicts == stats.VERDICTS.index("better")) | (verdicts == stats.VERDICTS.index("worse"))
