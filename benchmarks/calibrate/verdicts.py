"""How often verdicts are wrong, and how often they find an effect."""

from functools import partial

import numpy as np

from benchmarks.calibrate.study import Bound, Study, is_called, latest, primary, rarely
from benchmarks.calibrate.worlds import Units, click_rate, conversion, correlated, load_time, revenue, sliced
from bucketwise import stats
from bucketwise.stats.analysis import Claim, judge
from bucketwise.stats.evidence import weigh

EVER = [rarely("with an end"), rarely("without")]
SPLITS = {"50/50": (0.5, 0.5), "90/10": (0.9, 0.1), "97.5/2.5": (0.975, 0.025)}
LARGE_METRICS = {
    "10% conversion": (40_000, partial(conversion, rate=0.1)),
    "0.2% conversion": (40_000, partial(conversion, rate=0.002)),
    "revenue": (40_000, revenue),
    "ratio": (8000, click_rate),
    "p90": (4000, partial(load_time, q=0.9)),
}
SMALL_METRICS = {
    "30% conversion": partial(conversion, rate=0.3),
    "revenue": partial(revenue, buyers=0.5),
    "ratio": click_rate,
    "p50": partial(load_time, q=0.5),
    "p90": partial(load_time, q=0.9),
}


def claims_of(comparisons):
    """Verdicts without the other columns, which would triple the cost."""
    return [Claim.of(comparison, weigh(comparison)) for comparison in comparisons]


def ever_called(comparisons, days):
    claims = claims_of(comparisons)
    return [is_called(judge(claims, stats.Design(planned_days=end))[1]).any() for end in (days, None)]


def equal_means(metrics, sizes, days, rng):
    arms = (metric(Units(rng, size, days)) for metric, size in zip(metrics, sizes, strict=True))
    return ever_called([primary(*arms)], days)


def normal(units, sd):
    return units.per_unit(units.rng.normal(10, sd, units.size))


def returning_buyers(units, share):
    """Skewed revenue, with a pre-period in which the same units spent too."""
    who = np.arange(units.rng.binomial(units.size, share))
    during, before = units.rng.lognormal(0, 1.2, len(who)) * units.rng.lognormal(0, 0.9, (2, len(who)))
    return stats.Ratio(units.sums(during, who, units.day_after_entry(who)), None, units.counts, units.sums(before, who))


def cities(units, sigma):
    """A few units of very different sizes, all there from the first day, with a pre-period."""
    units = Units(units.rng, units.size, units.days, enrol_days=1)
    rates = 100 * units.rng.lognormal(0, sigma, units.size)
    who, day = np.indices((units.size, units.days)).reshape(2, -1)
    orders = units.sums(units.rng.poisson(rates[who]), who, day)
    return stats.Ratio(orders, None, units.counts, units.sums(units.rng.poisson(14 * rates)))


def three_arms(rng):
    control, *variants = (correlated(Units(rng, 3000, 14), 5, 0.3) for _ in range(3))
    pairs = [(name, pair) for name, arm in zip("bc", variants, strict=True) for pair in zip(control, arm, strict=True)]
    return ever_called([primary(*pair, variant_name=name) for name, pair in pairs], 14)


def secondary_slices(rng):
    def arm():
        return sliced([conversion(Units(rng, 2000, 14), rate) for rate in (0.02, 0.05, 0.1, 0.2)])

    return ever_called([primary(arm(), arm(), role="secondary") for _ in range(3)], 14)


def power(planned_days, rng):
    """Whether it is found by day 14, and on what share of those days the experiment still ran."""
    shift = 2.8016 * np.sqrt(2 / 5000)  # what a single test at 5% finds 80% of the time
    arms = (correlated(Units(rng, 5000, 14), 1, 0, each)[0] for each in (0, shift))
    verdicts = judge(claims_of([primary(*arms)]), stats.Design(planned_days=planned_days))[1]
    is_found = np.maximum.accumulate(verdicts[0] == stats.VERDICTS.index("better"))
    return (is_found[-1], (1 + (~is_found[:-1]).sum()) / 14) if planned_days else is_found[-1]


def near_copies(shift, rng):
    arms = (correlated(Units(rng, 5000), 10, 0.95, each) for each in (0, shift))
    claims, design = claims_of(primary(*pair) for pair in zip(*arms, strict=True)), stats.Design(planned_days=1)
    found = is_called(judge(claims, design)[1]).any()
    found_by_holm = 10 * min(claim.p_value.item() for claim in claims) < design.alpha
    return (found, int(found) - int(found_by_holm)) if shift else found


def harm_at_the_margin(sizes, rng):
    arms = (revenue(Units(rng, size, 14), price=price) for size, price in zip(sizes, (1, 0.9), strict=True))
    return stats.analyse([primary(*arms, margin=0.1)], stats.Design(planned_days=14))["margin_holds"].any()


def rank_test(metric, sizes, rng):
    return latest(primary(*(metric(Units(rng, size)) for size in sizes), weights=sizes))["mw_p_value"] < 0.05


def studies():
    for days in (14, 90):
        for name, (total, metric) in LARGE_METRICS.items():
            for split, shares in SPLITS.items():
                sizes = [round(total * share) for share in shares]
                yield Study(f"A/A, {days} days, {name}, {split}", partial(equal_means, [metric] * 2, sizes, days), EVER)
        for name, metric in SMALL_METRICS.items():
            for size in (12, 20, 60) if days == 14 else (60,):
                simulate = partial(equal_means, [metric] * 2, (size, size), days)
                yield Study(f"A/A, {days} days, {name}, {size} units an arm", simulate, EVER)
    for sizes in (10, 10), (20, 20), (90, 10):
        for sigma in 0.5, 1.5:
            simulate = partial(equal_means, [partial(cities, sigma=sigma)] * 2, sizes, 14)
            yield Study(f"A/A, cities whose sizes have sigma {sigma}, {sizes[0]} / {sizes[1]}", simulate, EVER)
    for split, shares in SPLITS.items():
        for name, (total, metrics) in {
            "variant's sd is 3 times control's": (8000, [partial(normal, sd=1), partial(normal, sd=3)]),
            "variant's sd is a third of control's": (8000, [partial(normal, sd=3), partial(normal, sd=1)]),
            "half the buyers pay double": (40_000, [revenue, partial(revenue, buyers=0.025, price=2)]),
        }.items():
            sizes = [round(total * share) for share in shares]
            is_near_bound = "3 times" in name and split == "97.5/2.5"
            simulate = partial(equal_means, metrics, sizes, 14)
            yield Study(f"Equal means, {name}, {split}", simulate, EVER, 20_000 if is_near_bound else 2000)
    for sizes in (20_000, 20_000), (36_000, 4000):
        simulate = partial(equal_means, [revenue, partial(revenue, buyers=0.01, price=5)], sizes, 14)
        name = f"Equal means, a fifth of the buyers pay 5 times as much, {sizes[0]:,} / {sizes[1]:,}"
        yield Study(name, simulate, [Bound(bound.measure, high=0.08) for bound in EVER])
    for share, sizes in (0.05, (20_000, 20_000)), (0.05, (39_000, 1000)), (1, (60, 60)):
        simulate = partial(equal_means, [partial(returning_buyers, share=share)] * 2, sizes, 14)
        yield Study(f"A/A, revenue with CUPED, {sizes[0]:,} / {sizes[1]:,}", simulate, EVER)
    yield Study("A/A, 5 primary metrics, 3 arms", three_arms, EVER)
    yield Study("A/A, 3 secondary metrics, 5 slices", secondary_slices, EVER)
    yield Study("A/A, 10 primary metrics correlated at 0.95", partial(near_copies, 0), [rarely("any called")], 4000)
    gains = [Bound("any found", low=0.6), Bound("more than under Holm, in points", low=0.08)]
    yield Study("An effect in 10 metrics correlated at 0.95", partial(near_copies, 0.056), gains)
    sooner = [Bound("found", low=0.77), Bound("of the 14 days used", high=0.771)]
    yield Study("An effect that one test finds 80% of the time", partial(power, 14), sooner, 10_000)
    yield Study("The same effect with no end", partial(power, None), [Bound("found by day 14", low=0.54)], 10_000)
    for sizes in (20_000, 20_000), (36_000, 4000):
        name = f"Revenue harmed by exactly its margin, {sizes[0]:,} / {sizes[1]:,}"
        yield Study(name, partial(harm_at_the_margin, sizes), [rarely("margin ever shown to hold")])
    for name, metric, sizes in [
        ("1% conversion", partial(conversion, rate=0.01), (36_000, 4000)),
        ("revenue", revenue, (36_000, 4000)),
        ("1% conversion", partial(conversion, rate=0.01), (28_000, 12_000)),
        ("1% conversion", partial(conversion, rate=0.01), (20_400, 19_800)),
        ("0.3% conversion", partial(conversion, rate=0.003), (170_000, 165_000)),
        ("30% conversion", partial(conversion, rate=0.3), (60, 60)),
    ]:
        name = f"Mann-Whitney, A/A, {name}, {sizes[0]:,} / {sizes[1]:,}"
        yield Study(name, partial(rank_test, metric, sizes), [rarely("p below 0.05")], 4000)
