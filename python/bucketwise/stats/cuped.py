"""CUPED: take out of the difference what the pre-period predicts."""

from dataclasses import replace

import numpy as np

from bucketwise.stats.difference import Difference
from bucketwise.stats.estimate import Estimate
from bucketwise.stats.linear import Array, Linear

MIN_PRE_PERIOD_BUCKETS = 10  # in each arm; with fewer, the covariate's own noise cannot be judged


def cuped_slope(during: Difference, before: Difference) -> Array:
    """One slope for both arms, as a regression over all their units would give; 0 where there is nothing to go on."""
    arms = (during.control, before.control), (during.variant, before.variant)
    covariance = sum(pre.covariance(post) * post.units**2 for post, pre in arms)
    slope = np.divide(covariance, sum(pre.variance * post.units**2 for post, pre in arms))
    has_history = np.minimum(before.control.buckets, before.variant.buckets) >= MIN_PRE_PERIOD_BUCKETS
    return np.where(has_history & np.isfinite(slope), slope, 0)


def adjust(during: Difference, before: Difference, slope: Array) -> Difference:
    def adjust_arm(post: Estimate, pre: Estimate) -> Estimate:
        shift = np.where(slope == 0, 0, slope * (pre.value - before.control.value))
        residuals = pre.residuals * -slope[..., None]
        residuals[slope == 0] = 0  # the covariate may be undefined there
        residuals += post.residuals
        return replace(post, linear=Linear(post.value - shift, residuals, post.linear.magnitude))

    return Difference(adjust_arm(during.control, before.control), adjust_arm(during.variant, before.variant))
