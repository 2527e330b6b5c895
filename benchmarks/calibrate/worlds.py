"""Simulated arms: units and their rows, summed to buckets as the warehouse would."""

import numpy as np

from bucketwise import stats

BUCKETS = 200


class Units:
    """Units that enter on random days, up to `enrol_days`, and land in random buckets."""

    def __init__(self, rng: np.random.Generator, size: int, days: int = 1, enrol_days: int | None = None):
        self.rng, self.size, self.days = rng, size, days
        self.entry = rng.integers(enrol_days or days, size=size)
        self.bucket = rng.integers(BUCKETS, size=size)
        self.counts = self.sums()

    def sums(self, values=None, who=slice(None), day=None) -> np.ndarray:
        """Cumulative bucket sums of rows, which by default are one a unit, on its day of entry."""
        cell = (self.entry[who] if day is None else day) * BUCKETS + self.bucket[who]
        increments = np.bincount(cell, values, self.days * BUCKETS).reshape(1, self.days, BUCKETS)
        return increments.cumsum(axis=1, dtype=float)

    def per_unit(self, values: np.ndarray, before: np.ndarray | None = None) -> stats.Ratio:
        return stats.Ratio(self.sums(values), None, self.counts, None if before is None else self.sums(before))

    def day_after_entry(self, who: np.ndarray) -> np.ndarray:
        return self.entry[who] + (self.rng.random(len(who)) * (self.days - self.entry[who])).astype(int)

    def visits(self, mean: float) -> tuple[np.ndarray, np.ndarray]:
        """The unit and day of each row. Some units give many."""
        who = np.repeat(np.arange(self.size), 1 + self.rng.exponential(mean - 0.5, self.size).astype(int))
        return who, self.day_after_entry(who)


def conversion(units: Units, rate: float) -> stats.Ratio:
    who = np.arange(units.rng.binomial(units.size, rate))
    return stats.Ratio(units.sums(None, who, units.day_after_entry(who)), None, units.counts)


def revenue(units: Units, buyers: float = 0.05, price: float = 1) -> stats.Ratio:
    who = np.arange(units.rng.binomial(units.size, buyers))
    amounts = price * units.rng.lognormal(0, 1.5, len(who))
    return stats.Ratio(units.sums(amounts, who, units.day_after_entry(who)), None, units.counts)


def click_rate(units: Units, lift: float = 0) -> stats.Ratio:
    """Clicks per view, where each unit has a rate of its own."""
    who, day = units.visits(3)
    clicked = units.rng.random(len(who)) < (0.45 * (1 + lift) * units.rng.random(units.size) ** 2)[who]
    return stats.Ratio(units.sums(clicked, who, day), units.sums(None, who, day), units.counts)


def load_time(units: Units, q: float, lift: float = 0, visits: float = 3, step: float = 0) -> stats.Quantile:
    """A quantile of log-normal times, half of whose variance belongs to the unit; rounded if there is a `step`."""
    who, day = units.visits(visits)
    logs = 0.5 * (units.rng.standard_normal(units.size)[who] + units.rng.standard_normal(len(who)))
    times = 500 * (1 + lift) * np.exp(logs)
    return quantile(units, q, np.round(times / step) * step if step else times, who, day)


def quantile(units: Units, q: float, values: np.ndarray, who: np.ndarray, day: np.ndarray) -> stats.Quantile:
    order = np.argsort(values)
    ordered, buckets, days = values[order], units.bucket[who[order]], day[order]
    at_or_below, levels = np.zeros((1, units.days, BUCKETS)), np.full((5, 1, units.days), np.nan)
    for today in range(day.min(), units.days):
        seen = np.flatnonzero(days <= today)
        rows, so_far = len(seen), ordered[seen]
        reach = min(1.5 * (q * (1 - q)) ** (2 / 3) * rows ** (-1 / 3), q / 2, (1 - q) / 2)
        value, low, high = (so_far[int(np.ceil(share * rows)) - 1] for share in (q, q - reach, q + reach))
        below, through = so_far.searchsorted(value), so_far.searchsorted(value, "right")
        at_or_below[0, today] = np.bincount(buckets[seen[:through]], minlength=BUCKETS)
        levels[:, 0, today] = value, low, high, 2 * reach, (through - below) / rows
    return stats.Quantile(at_or_below, units.sums(None, who, day), units.counts, *levels)


def sliced(parts: list[stats.Ratio]) -> stats.Ratio:
    """The whole population and then each of its parts, for a per-unit metric."""

    def stack(sums: list[np.ndarray]) -> np.ndarray:
        return np.concatenate([sum(sums), *sums])

    return stats.Ratio(stack([part.numerator for part in parts]), None, stack([part.units for part in parts]))


def correlated(units: Units, metrics: int, correlation: float, shift: float = 0) -> list[stats.Ratio]:
    """Normal metrics of variance 1 and mean 10 + `shift`, drawn straight into buckets, which is exact."""
    entering = np.diff(units.counts, axis=1, prepend=0)
    common, *own = units.rng.standard_normal((metrics + 1, *entering.shape)) * np.sqrt(entering)
    noise = (np.sqrt(correlation) * common + np.sqrt(1 - correlation) * each for each in own)
    return [stats.Ratio(((10 + shift) * entering + each).cumsum(axis=1), None, units.counts) for each in noise]
