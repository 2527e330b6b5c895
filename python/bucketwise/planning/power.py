"""How many units a lift needs, and which lift some units can detect, by the normal approximation."""

from dataclasses import dataclass
from math import inf, sqrt
from statistics import NormalDist

from scipy.optimize import brentq


@dataclass(frozen=True)
class Baseline:
    """A metric without treatment. The variance is on the unit scale: that of the mean, times the units."""

    mean: float
    variance: float
    is_share: bool = False

    @classmethod
    def of_rate(cls, rate: float) -> "Baseline":
        return cls(rate, rate * (1 - rate), is_share=True)

    def variance_at(self, lift: float) -> float:
        """A share's variance follows from its mean. Any other is taken to stay as it is."""
        if not self.is_share:
            return self.variance
        lifted = self.mean * (1 + lift)
        return self.variance * max(lifted * (1 - lifted), 0) / (self.mean * (1 - self.mean))

    def room(self, sign: int) -> float:
        """The largest lift that can exist, upwards or downwards."""
        if not self.is_share:
            return inf
        return 1 / self.mean - 1 if sign > 0 else 1


@dataclass(frozen=True)
class Sizing:
    """The first weight is control's. Sizes hold for the smallest other variant, and so for all."""

    weights: tuple[float, ...]
    alpha: float
    power: float
    primary_metrics: int = 1

    @property
    def comparisons(self) -> int:
        """Those that share alpha in the verdicts."""
        return self.primary_metrics * (len(self.weights) - 1)

    def units_needed(self, baseline: Baseline, lift: float) -> float:
        """In all variants together."""
        if abs(lift) > baseline.room(1 if lift > 0 else -1):
            return inf
        return (self._lift_for_one_unit(baseline, lift) / lift) ** 2

    def detectable_lift(self, baseline: Baseline, units: float, sign: int) -> float:
        """The size of the smallest lift of that sign which is found with the sizing's power; infinite if none is."""
        if not baseline.is_share:
            return self._lift_for_one_unit(baseline, 0) / sqrt(units)

        def shortfall(size: float) -> float:
            return self._lift_for_one_unit(baseline, sign * size) / sqrt(units) - size

        room = baseline.room(sign)
        return brentq(shortfall, 0, room) if shortfall(room) <= 0 else inf

    def _lift_for_one_unit(self, baseline: Baseline, lift: float) -> float:
        control, variant = (weight / sum(self.weights) for weight in (self.weights[0], min(self.weights[1:])))
        spread = sqrt(baseline.variance / control + baseline.variance_at(lift) / variant)
        pooled_spread = sqrt(baseline.variance_at(lift * variant / (control + variant)) * (1 / control + 1 / variant))
        z = NormalDist().inv_cdf
        # A verdict needs both the pooled and the unpooled test, so the stricter one sets the bar.
        bar = z(1 - self.alpha / self.comparisons / 2) * max(spread, pooled_spread)
        return (bar + z(self.power) * spread) / abs(baseline.mean)
