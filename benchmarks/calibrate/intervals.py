"""How often intervals cover the truth, and what CUPED gains."""

from functools import partial

import numpy as np

from benchmarks.calibrate.study import Bound, Study, latest, primary
from benchmarks.calibrate.worlds import Units, click_rate, conversion, correlated, load_time
from bucketwise import stats

COVERS = Bound("covered", 0.94, 0.965)
COVERS_OR_MORE = Bound("covered", low=0.94)


def covers(row, truth):
    return row["lift_low"] <= truth <= row["lift_high"]


def coverage(arm_with_lift, size, lift, rng):
    arms = (arm_with_lift(Units(rng, size), lift=each) for each in (0, lift))
    return covers(latest(primary(*arms)), lift)


def converts(units, lift, rate):
    return conversion(units, rate * (1 + lift))


def loses_money(units, lift):
    return units.per_unit(units.rng.normal(-20 + 20 * lift, 60, units.size))


def formula(units, lift, postfix):
    """Orders and the refunds among them, which both grow by `lift`, with a pre-period for CUPED."""
    appetite = units.rng.gamma(2, 1, units.size)
    orders = units.rng.poisson(appetite * (1 + lift)), units.rng.poisson(appetite)
    refunds = (units.rng.binomial(each, 0.3) for each in orders)
    return stats.Formula(postfix, {"orders": units.per_unit(*orders), "refunds": units.per_unit(*refunds)})


def rounded_median(rng):
    """Times in steps of 20, whose true medians are 500 and 520."""
    arms = (load_time(Units(rng, 2000), 0.5, lift, visits=5, step=20) for lift in (0, 0.05))
    row = latest(primary(*arms))
    return covers(row, 0.04) or row["reason"] == stats.Reason.TIED


def every_day(planned_days, rng):
    arms = (correlated(Units(rng, 5000, 28), 1, 0, shift)[0] for shift in (0, 0.2))
    columns = stats.analyse([primary(*arms)], stats.Design(planned_days=planned_days))
    return np.all((columns["sequential_low"] <= 0.02) & (columns["sequential_high"] >= 0.02))


def cuped(correlation, rng):
    def arm(shift):
        before, noise = rng.standard_normal((2, 4000))
        return Units(rng, 4000).per_unit(
            10 + shift + correlation * before + np.sqrt(1 - correlation**2) * noise, before
        )

    row = latest(primary(arm(0), arm(0.2)))
    gain = row["variance_reduction"] if correlation else row["diff_se"] / row["raw_diff_se"] - 1
    return gain, row["diff"] / 0.2 - 1, covers(row, 0.02)


def studies():
    orders, refunds = {"metric": "orders"}, {"metric": "refunds"}
    net, squared = [orders, 0.3, refunds, "*", "-"], [orders, orders, "*", refunds, "/"]
    for name, arm, size, lift in [
        ("Lift of 2%, 10% conversion", partial(converts, rate=0.1), 10_000, 0.02),
        ("Lift of 100%, 0.5% conversion", partial(converts, rate=0.005), 20_000, 1),
        ("Lift of 2%, ratio", click_rate, 2000, 0.02),
        ("Lift of 100%, ratio", click_rate, 2000, 1),
        ("Lift of 25% on a negative baseline", loses_money, 2000, 0.25),
        ("Lift of 5% in p50, correlated rows", partial(load_time, q=0.5, visits=5), 2000, 0.05),
        ("Lift of 5% in p90, correlated rows", partial(load_time, q=0.9, visits=5), 2000, 0.05),
        ("Lift of 10% in orders - 0.3 * refunds, CUPED", partial(formula, postfix=net), 2000, 0.1),
        ("Lift of 10% in orders * orders / refunds, CUPED", partial(formula, postfix=squared), 2000, 0.1),
    ]:
        yield Study(name, partial(coverage, arm, size, lift), [COVERS], 5000)
    yield Study("Lift in p50 of rounded values", rounded_median, [COVERS_OR_MORE])
    for name, end in ("with an end", 28), ("without", None):
        yield Study(f"Sequential interval on all of 28 days, {name}", partial(every_day, end), [COVERS_OR_MORE])
    unbiased = Bound("bias in the effect", -0.01, 0.01)
    for correlation, gain in (0.7, Bound("variance removed", low=0.46)), (0, Bound("interval widened", high=0.01)):
        name = f"CUPED, pre-period correlation of {correlation}"
        yield Study(name, partial(cuped, correlation), [gain, unbiased, COVERS], 5000)
