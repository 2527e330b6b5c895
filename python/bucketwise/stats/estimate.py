"""One arm's value of a metric, with its variance."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bucketwise.stats.linear import Array, Linear, count, dot

# Units that differ by less than this share of their value differ only by floating-point error.
NOISE = 1e-11


@dataclass(frozen=True)
class Estimate:
    linear: Linear
    filled: Array  # per bucket: whether it holds any data
    units: Array
    exposure: Array  # the amount of data, by which arms are pooled
    rounding_variance: Array | float = 0.0  # error that the buckets do not show
    scale_df: Array | float = np.inf  # degrees of freedom of a factor in the residuals that is itself estimated

    @property
    def value(self) -> Array:
        return self.linear.value

    @property
    def residuals(self) -> Array:
        return self.linear.residuals

    @cached_property
    def buckets(self) -> Array:
        return count(self.filled)

    @cached_property
    def df(self) -> Array:
        return 1 / (1 / (self.buckets - 1) + 1 / self.scale_df)

    @cached_property
    def variance(self) -> Array:
        """Of the value: NaN with fewer than two buckets, and exactly 0 if units do not vary."""
        variance = self.covariance(self)
        is_noise = variance * self.units < (NOISE * self.linear.magnitude) ** 2
        return np.where(is_noise, 0, variance) + self.rounding_variance

    @property
    def third_moment(self) -> Array:
        return dot(self.residuals * self.residuals, self.residuals)

    def covariance(self, other: Estimate) -> Array:
        correction = np.where(self.buckets > 1, self.buckets / (self.buckets - 1), np.nan)
        return dot(self.residuals, other.residuals) * correction
