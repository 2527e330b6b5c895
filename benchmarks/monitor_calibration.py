"""How soon the monitor alerts, and how often wrongly: python -m benchmarks.monitor_calibration

Thousands of looks would take days through dbt, so `scores` mirrors the monitor's SQL in numpy.
tests/monitor/test_mirror.py holds it to that SQL.
"""

import argparse
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import product

import numpy as np

ALPHA, SHARE, BUCKETS, WARM_UP, SPANS = 0.05, 0.1, 200, 3.5, (4, 24)
PAGES = {"home": 0.8, "cart": 0.2}
QUANTILES = {"load_p50": 0.5, "load_p90": 0.9}


@dataclass
class Ramp:
    """Page loads, in order of time."""

    hour: np.ndarray
    user: np.ndarray
    arm: np.ndarray
    bucket: np.ndarray
    page: np.ndarray
    ms: np.ndarray
    revenue: np.ndarray


def simulate(rng: np.random.Generator, hours: int, loads_per_hour: int, slowdown: float = 0) -> Ramp:
    """Visits of five loads on average. Users differ in how often they return and in speed; busy hours are slower."""
    starts = rng.uniform(0, hours, int(hours * loads_per_hour / 5 * 1.6))
    starts = starts[rng.uniform(0, 1.6, len(starts)) < 1 + 0.6 * np.sin(2 * np.pi * (starts - 2) / 24)]
    users = 10 * loads_per_hour
    activity = rng.lognormal(0, 1, users)
    visitor = rng.choice(users, len(starts), p=activity / activity.sum())

    visit = np.repeat(np.arange(len(starts)), rng.geometric(0.2, len(starts)))
    hour = starts[visit] + rng.uniform(0, 0.1, len(visit))
    order = hour.argsort()
    hour, user, count = hour[order], visitor[visit[order]], len(visit)
    arm = (rng.random(users) < SHARE).astype(int)[user]
    load = 1 + 0.1 * np.sin(2 * np.pi * (hour - 2) / 24)
    ms = rng.lognormal(6.5, 0.35, users)[user] * rng.lognormal(0, 0.45, count) * load * (1 + slowdown * arm)
    revenue = (rng.random(count) < 0.05) * rng.lognormal(3, 1.5, count)
    page = rng.choice(list(PAGES), count, p=list(PAGES.values()))
    return Ramp(hour, user, arm, rng.integers(0, BUCKETS, users)[user], page, ms, revenue)


def score(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """From sums by [look, arm, bucket], the evidence that the variant's x / y is higher. NaN with too few data."""
    size = y.sum(2)
    ratio = x.sum(2) / size
    squares = ((x - ratio[..., None] * y) ** 2).sum(2)
    freedom = (y != 0).sum(2).min(1) - 1
    variance = np.maximum((squares / size**2).sum(1), squares.sum(1) / size.sum(1) * (1 / size).sum(1))
    t = (ratio[:, 1] - ratio[:, 0]) / np.sqrt(variance * (freedom + 1) / freedom)
    z = np.sign(t) * np.sqrt((freedom - 0.5) * np.log1p(t**2 / freedom))
    return np.where((freedom >= 39) & ((x != 0).sum((1, 2)) >= 20), z, np.nan)


def passing_score(alpha: np.ndarray | float, look: np.ndarray) -> np.ndarray:
    size = -2 * np.log(alpha * (np.sqrt(2 / (look + 2)) - np.sqrt(2 / (look + 3))))
    return np.sqrt(size - np.log(6.2831 * (size - np.log(6.2831 * size))))


def span_scores(ramp: Ramp, page: str, span: int, ends: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    rows = slice(None) if page == "all" else ramp.page == page
    hour, ms, revenue, is_control = ramp.hour[rows], ramp.ms[rows], ramp.revenue[rows], ramp.arm[rows] == 0
    cell = (ramp.arm * BUCKETS + ramp.bucket)[rows]
    sums = []
    for part in map(slice, hour.searchsorted(ends - span), hour.searchsorted(ends)):
        cuts = np.quantile(ms[part][is_control[part]], list(QUANTILES.values()))
        weights = [None, -revenue[part], *(ms[part] > cut for cut in cuts)]
        sums.append([np.bincount(cell[part], weight, 2 * BUCKETS).reshape(2, BUCKETS) for weight in weights])
    loads, *numerators = np.swapaxes(sums, 0, 1)
    for metric, numerator in zip(["revenue_per_load", *QUANTILES], numerators, strict=True):
        yield metric, np.where((span == SPANS[0]) | (ends > SPANS[0]), score(numerator, loads), np.nan)


@np.errstate(all="ignore")
def scores(ramp: Ramp, look: np.ndarray) -> dict[tuple[str, str, int], tuple[np.ndarray, np.ndarray]]:
    """For each metric, page and span, its score and the score that it must pass, at each look."""
    ends = WARM_UP + look / 6
    found = {
        (metric, page, span): z
        for page, span in product(["all", *PAGES], SPANS)
        for metric, z in span_scores(ramp, page, span, ends)
    }
    sizes = [sum(~np.isnan(z) for key, z in found.items() if (key[1] == "all") == whole) for whole in (False, True)]
    alphas = [0.98 * ALPHA / size / (1 + (sizes[0] > 0)) for size in sizes]
    paired = {key: (z, passing_score(alphas[key[1] == "all"], look)) for key, z in found.items()}

    entries = np.sort(np.unique(ramp.user, return_index=True)[1])
    units = ramp.hour[entries].searchsorted(ends)
    share = ramp.arm[entries].cumsum()[units - 1] / units
    z = np.sqrt(2 * units * (share * np.log(share / SHARE) + (1 - share) * np.log((1 - share) / (1 - SHARE))))
    return paired | {("sample_ratio", "all", SPANS[0]): (z, passing_score(0.01 * ALPHA, look))}


def alerts_in_time(seed: int) -> bool:
    ramp = simulate(np.random.default_rng([1, seed]), 4, 100_000, slowdown=0.0545)
    return any((z > passing).any() for key, (z, passing) in scores(ramp, np.arange(4)).items() if key[0] == "load_p90")


def alerts_wrongly(seed: int) -> bool:
    ramp = simulate(np.random.default_rng([2, seed]), 7 * 24, 1000)
    return any((z > passing).any() for z, passing in scores(ramp, np.arange(7 * 144 - 20)).values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    runs = parser.parse_args().runs
    with ProcessPoolExecutor() as pool:
        power = np.mean(list(pool.map(alerts_in_time, range(runs))))
        print(f"| 5.45% slower: p90 alerts within 30 minutes | {runs} | {power:.1%} | at least 95% |", flush=True)
        error = np.mean(list(pool.map(alerts_wrongly, range(runs))))
        print(f"| A/A: any alert in 7 days | {runs} | {error:.1%} | at most 5% |")
    sys.exit(0 if power >= 0.95 and error <= 0.05 else "Out of bounds.")


if __name__ == "__main__":
    main()
