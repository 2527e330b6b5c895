"""What one comparison shows, before any allowance for the others."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bucketwise.stats.arms import Arm
from bucketwise.stats.cuped import adjust, cuped_slope
from bucketwise.stats.design import Comparison
from bucketwise.stats.difference import Difference, has_few_buckets, raw_difference
from bucketwise.stats.linear import Array


@dataclass(frozen=True)
class Evidence:
    raw: Difference
    adjusted: Difference
    is_adjusted: Array
    few_units: Array
    few_buckets: Array

    @property
    def too_few_data(self) -> Array:
        return self.few_units | self.few_buckets


def weigh(comparison: Comparison) -> Evidence:
    return weigh_arms(comparison.control, comparison.variant)


def weigh_arms(control: Arm, variant: Arm) -> Evidence:
    raw = adjusted = raw_difference(control, variant)
    slope = np.zeros_like(raw.value)
    if (control_before := control.pre_period()) and (variant_before := variant.pre_period()):
        before = raw_difference(control_before, variant_before)
        slope = cuped_slope(raw, before)
        if slope.any():
            adjusted = adjust(raw, before, slope)
    return Evidence(raw, adjusted, slope != 0, raw.has_few_units(), has_few_buckets(control, variant))
