"""How often each insight fires, where it is absent and where it is planted."""

from functools import partial

import numpy as np

from benchmarks.calibrate.study import Bound, Study, primary, rarely
from benchmarks.calibrate.worlds import Units, conversion, revenue, sliced
from bucketwise import stats

DAYS = 14
TRENDS = "fading_lift", "growing_lift"


def fires(kinds, arms, rng):
    comparison = primary(*arms(rng), is_plain=True)
    design = stats.Design(planned_days=comparison.control.units.shape[1])
    insights = stats.find_insights([comparison], design) + stats.find_differing_slices([comparison])
    return any(insight.kind in kinds for insight in insights)


def activity(lift, enrol_days, rate, rng):
    """Daily events, whose rate and lift are functions of the day and of the unit's day of entry."""
    day, entry = np.ogrid[:DAYS, :DAYS]
    for effect in 0, lift(day, entry):
        units = Units(rng, 6000, DAYS, enrol_days)
        appetite = np.diff(units.sums(rng.gamma(2, 0.5, units.size))[0], axis=0, prepend=0)
        events = rng.poisson((rate(day, entry) * (1 + effect) * (day >= entry)) @ appetite)
        yield stats.Ratio(events.cumsum(axis=0, dtype=float)[None], None, units.counts)


def trend(lift, enrol_days=DAYS, rate=lambda day, entry: 1):
    return partial(activity, lift, enrol_days, rate)


def countries(metric, sizes, lifts, rng):
    """Five slices, with baselines from 2% to 10%."""
    for size, arm_lifts in zip(sizes, ([0] * 5, lifts), strict=True):
        yield sliced([metric(Units(rng, size), 0.02 * n * (1 + lift)) for n, lift in enumerate(arm_lifts, start=1)])


def borderline(metric, rate, lift, rng):
    return (metric(Units(rng, 20_000), rate * (1 + each)) for each in (0, lift))


def whale(lift, spend, rng):
    """Arms whose means differ by exactly `lift`, until one unit of the variant spends as much as `spend` others."""
    control, variant = (amounts / amounts.mean() for amounts in rng.exponential(1, (2, 4000)))
    variant *= 1 + lift
    variant[0] += spend
    return Units(rng, 4000).per_unit(control), Units(rng, 4000).per_unit(variant)


def studies():
    slices, bucket, even, ramp = ["differing_slice"], ["decisive_bucket"], (8000, 8000), (14_400, 1600)
    for name, kinds, arms in [
        ("Trend: steady lift, all enter at once", TRENDS, trend(lambda day, entry: 0.1, 1)),
        ("Trend: no lift, units keep entering", TRENDS, trend(lambda day, entry: 0)),
        ("Trend: newcomers are less active", TRENDS, trend(lambda day, entry: 0.2, rate=lambda _, entry: 0.8**entry)),
        ("Trend: only early units respond", TRENDS, trend(lambda day, entry: 0.4 * (entry < 2))),
        ("Trend: only late units respond", TRENDS, trend(lambda day, entry: 0.4 * (entry > 5))),
        (
            "Trend: only early units respond, and activity dies away after entry",
            TRENDS,
            trend(lambda day, entry: 0.4 * (entry < 4), rate=lambda day, entry: 0.5 ** abs(day - entry)),
        ),
        ("Slice: the same lift on different baselines", slices, partial(countries, conversion, even, [0.3] * 5)),
        ("Slice: no lift, revenue, 90/10", slices, partial(countries, revenue, ramp, [0] * 5)),
        ("Bucket: borderline lift in conversion", bucket, partial(borderline, conversion, 0.1, 0.06)),
        ("Bucket: borderline lift in revenue", bucket, partial(borderline, revenue, 0.05, 0.3)),
    ]:
        yield Study(name, partial(fires, kinds, arms), [rarely("fired")])
    for name, kinds, arms in [
        ("Trend: 20% fades, all enter at once", TRENDS[:1], trend(lambda day, entry: 0.2 * 0.7**day, 1)),
        ("Trend: 30% fades to 0 in a week, units keep entering", TRENDS[:1], trend(lambda day, entry: 0.3 * (day < 7))),
        ("Trend: lift grows to 13%, all enter in 2 days", TRENDS[1:], trend(lambda day, entry: 0.01 * day, 2)),
        ("Slice: 30% in one of five", slices, partial(countries, conversion, even, [0, 0, 0, 0, 0.3])),
        ("Bucket: one unit hides a verdict", bucket, partial(whale, 0.1, 600)),
        ("Bucket: one unit makes a verdict", bucket, partial(whale, 0.042, 50)),
    ]:
        yield Study(name, partial(fires, kinds, arms), [Bound("found", low=0.8)])
