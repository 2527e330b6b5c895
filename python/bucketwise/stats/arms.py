"""One arm's bucket sums, for each kind of metric."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from bucketwise.stats.estimate import Estimate
from bucketwise.stats.linear import Array, Linear, Postfix, evaluate, linearise, total


@dataclass(frozen=True)
class Ratio:
    """A sum over a sum. A denominator of None stands for the units."""

    numerator: Array
    denominator: Array | None
    units: Array
    pre_numerator: Array | None = None
    pre_denominator: Array | None = None

    @property
    def divisor(self) -> Array:
        return self.units if self.denominator is None else self.denominator

    def nonzero(self) -> Array:
        return self.numerator != 0

    def not_finite(self) -> Array:
        return ~np.isfinite(total(self.numerator) + total(self.divisor))

    def estimate(self) -> Estimate:
        linear, units = linearise(self.numerator, self.divisor), total(self.units)
        if self.denominator is None:
            return Estimate(linear, self.units != 0, units, units)
        return Estimate(linear, (self.denominator != 0) | self.nonzero(), units, abs(total(self.denominator)))

    def pooled_with(self, other: Ratio) -> Linear:
        """Both arms' buckets side by side, linearised at their common value."""
        numerator = np.concatenate([self.numerator, other.numerator], axis=-1)
        return linearise(numerator, np.concatenate([self.divisor, other.divisor], axis=-1))

    def pre_period(self) -> Ratio | None:
        return None if self.pre_numerator is None else Ratio(self.pre_numerator, self.pre_denominator, self.units)

    def map(self, change: Callable[[Array], Array]) -> Ratio:
        denominator, pre_numerator, pre_denominator = (
            None if sums is None else change(sums)
            for sums in (self.denominator, self.pre_numerator, self.pre_denominator)
        )
        return Ratio(change(self.numerator), denominator, change(self.units), pre_numerator, pre_denominator)


@dataclass(frozen=True)
class Formula:
    """Arithmetic on ratios."""

    postfix: Postfix
    inputs: Mapping[str, Ratio]

    def nonzero(self) -> Array:
        return reduce(np.logical_or, (ratio.nonzero() for ratio in self.inputs.values()))

    def not_finite(self) -> Array:
        return reduce(np.logical_or, (ratio.not_finite() for ratio in self.inputs.values()))

    def estimate(self) -> Estimate:
        parts = {name: ratio.estimate() for name, ratio in self.inputs.items()}
        linear = evaluate(self.postfix, {name: part.linear for name, part in parts.items()})
        filled = reduce(np.logical_or, (part.filled for part in parts.values()))
        units = reduce(np.minimum, (part.units for part in parts.values()))
        return Estimate(linear, filled, units, units)

    def pooled_with(self, other: Formula) -> Linear:
        pooled = {name: ratio.pooled_with(other.inputs[name]) for name, ratio in self.inputs.items()}
        return evaluate(self.postfix, pooled)

    def pre_period(self) -> Formula | None:
        inputs = {name: before for name, ratio in self.inputs.items() if (before := ratio.pre_period())}
        return Formula(self.postfix, inputs) if len(inputs) == len(self.inputs) else None

    def map(self, change: Callable[[Array], Array]) -> Formula:
        return Formula(self.postfix, {name: ratio.map(change) for name, ratio in self.inputs.items()})


@dataclass(frozen=True)
class Quantile:
    """A quantile over rows. The first three fields are per bucket, the others per slice and day."""

    at_or_below: Array  # rows at or below `value`
    rows: Array
    units: Array
    value: Array
    low: Array  # the quantiles at q - width / 2 and q + width / 2
    high: Array
    width: Array
    tied_share: Array  # of rows that equal `value`

    @property
    def is_tied(self) -> Array:
        return self.high == self.low

    def nonzero(self) -> Array:
        return self.rows != 0

    def not_finite(self) -> Array:
        return (total(self.rows) > 0) & ~np.isfinite(self.low + self.value + self.high)

    def estimate(self) -> Estimate:
        """The error in the share of rows below the quantile, times the local slope of the quantile function."""
        share, rows = linearise(self.at_or_below, self.rows), total(self.rows)
        span = np.where(self.is_tied, np.nan, self.high - self.low)
        linear = Linear(self.value, share.residuals * (-span / self.width)[..., None], abs(self.value))
        gap = span * np.minimum(1, self.tied_share / self.width)  # between neighbouring values of discrete data
        return Estimate(linear, self.nonzero(), total(self.units), rows, gap**2 / 4, scale_df=self.width * rows / 2)

    def pre_period(self) -> None:
        return None


Arm = Ratio | Formula | Quantile
