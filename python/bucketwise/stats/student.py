"""Student's t distribution."""

from functools import lru_cache

import numpy as np
from scipy import special

from bucketwise.stats.linear import Array

DF_GRID = np.geomspace(1, 1000, 128)


def two_sided_p(t: Array, df: Array) -> Array:
    return 2 * special.stdtr(df, -abs(t))


def critical_t(tail: float, df: Array) -> Array:
    """The t exceeded with probability `tail`; interpolated, as inverting the distribution for every row is slow."""
    return np.sinh(np.interp(-1 / df, -1 / DF_GRID, _table(tail)))


def daily_critical_t(tails: Array, df: Array) -> Array:
    """The same, with a tail for each slice and day. All slices but the first have the same."""
    critical = np.empty_like(df)
    critical[0] = -special.stdtrit(df[0], tails[0])
    for tail in set(tails[1:2].ravel().tolist()):
        critical[1:, tails[1] == tail] = critical_t(tail, df[1:, tails[1] == tail])
    return critical


@lru_cache(maxsize=4096)
def _table(tail: float) -> Array:
    return np.arcsinh(-special.stdtrit(DF_GRID, tail))  # nearly linear in 1 / df
