"""The level at which each day may be tested, given how closely it follows the days before.

Today's data is mostly yesterday's, so most paths that would cross a boundary today have already crossed one.
Only the others spend alpha.
"""

from __future__ import annotations

from functools import cached_property, lru_cache

import numpy as np
from scipy import special

from bucketwise.stats.design import Design
from bucketwise.stats.evidence import Evidence
from bucketwise.stats.linear import Array

DRAWS = 1024
# A day that is less related than this is taken to say nothing of a later one, which errs on the safe side.
LEAST_CORRELATION = 0.05
# So is a day that is longer ago. It adds little to what the days since have shown, and the work stays in proportion.
DAYS_RECALLED = 28


class Looks:
    """The daily tests of one comparison's whole population, from its first day."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._shares: dict[tuple[Design, int], Array] = {}

    def alpha_shares(self, design: Design, tests: int = 1) -> Array:
        """Each day's level as a multiple of alpha, for a test that splits alpha with `tests - 1` others."""
        if (design, tests) not in self._shares:
            tail = design.alpha / tests / 2
            is_tested, directions = self._directions
            spent = tail * design.spent(len(is_tested))
            # A day without a test spends nothing, and leaves its part to the next.
            tails = np.diff(spent, prepend=0)
            tails[is_tested] = _tails(directions, np.diff(spent[is_tested], prepend=0))
            self._shares[design, tests] = tails / tail
        return self._shares[design, tests]

    @cached_property
    def _directions(self) -> tuple[Array, Array]:
        """Which days have a test, and for each a unit vector over buckets. Their products are correlations."""
        difference = self._evidence.adjusted
        residuals = np.concatenate([difference.control.residuals[0], difference.variant.residuals[0]], axis=1)
        lengths = np.linalg.norm(residuals, axis=1)
        is_tested = ~self._evidence.too_few_data[0] & (difference.variance[0] > 0) & (lengths > 0) & (lengths < np.inf)
        return is_tested, residuals[is_tested] / lengths[is_tested, None]


def _tails(directions: Array, spending: Array) -> Array:
    """Each day's one-sided level, such that the chance of a first crossing on that day is its `spending`.

    A simulated path is split into today's score and the rest. Given the rest, the path has crossed before if
    today's score is above some ceiling. So it adds the normal tail between today's boundary and that ceiling,
    which is as accurate in the far tail as anywhere.
    """
    correlation = directions @ directions.T
    half = directions @ _normal_draws(directions.shape[1])
    scores = np.concatenate([half, -half], axis=1)
    tails, boundaries, paths = spending.copy(), np.empty_like(spending), np.arange(1, DRAWS + 1)
    for day, spend in enumerate(spending):
        oldest = max(day - DAYS_RECALLED, 0)
        earlier = oldest + np.flatnonzero(correlation[day, oldest:day] > LEAST_CORRELATION)
        if len(earlier):
            room = scores[earlier]
            np.subtract(boundaries[earlier, None], room, out=room)
            room *= 1 / correlation[day, earlier, None]
            taken = np.sort(special.ndtr(-(scores[day] + room.min(axis=0))))
            # Solves mean(max(tail - taken, 0)) = spend.
            tails[day] = ((DRAWS * spend + taken.cumsum()) / paths).min()
        boundaries[day] = -special.ndtri(tails[day])
    return tails


@lru_cache(maxsize=4)
def _normal_draws(buckets: int) -> Array:
    # RandomState, unlike Generator, promises the same numbers in every version of numpy.
    return np.random.RandomState(0).standard_normal((buckets, DRAWS // 2))
