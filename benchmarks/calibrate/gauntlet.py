"""Random faults and random healthy experiments, through the product's own checks and decision."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.calibrate.faults import Fault
from benchmarks.calibrate.morning import last_morning
from benchmarks.calibrate.real_logs import cdnow, groceries, random_cut
from benchmarks.calibrate.shop import DAYS, UNUSUAL_DAYS, USUAL_SHAPES, Shop, always
from benchmarks.calibrate.study import Bound, Study

LEAST_MOVE = 4  # standard errors


def random_shop(rng, shop=None, **settings):
    size = {"units": int(rng.integers(3000, 12_000)), "variant_share": rng.choice([0.5, 0.3, 0.1])}
    return replace(shop or Shop(), **size, **settings)


def random_fault(rng, shares=(1, 1), in_one_arm=True):
    """Half go on to the end."""
    since = int(rng.integers(DAYS))
    until = DAYS if rng.random() < 0.5 else int(rng.integers(since, DAYS)) + 1
    return Fault(rng, int(rng.integers(2)) if in_one_arm else None, since, until, rng.uniform(*shares))


def drifting_split(rng):
    """The weights that are declared fit the totals."""
    day, (early, late) = rng.integers(1, DAYS), rng.uniform(0.05, 0.95, 2)
    shop = replace(random_shop(rng), variant_share=(early * day + late * (DAYS - day)) / DAYS)
    return shop.log(rng), replace(shop, served_share=lambda time: np.where(time < day, early, late)).log(rng)


def lost_platforms(rng):
    log, share = (
        random_shop(rng, platform_spend=(1, rng.uniform(2, 8)), has_past=False).log(rng),
        rng.uniform(0.05, 0.5),
    )
    return log, Fault(rng, 1, share=share).loses_units(Fault(rng, 0, share=share).loses_units(log, 0), 1)


def breaking(damage, shares=(1, 1), **settings):
    def logs(rng):
        log = random_shop(rng, **settings).log(rng)
        return log, damage(random_fault(rng, shares), log)

    return logs


IN_ONE_ARM = {
    "the split changes": drifting_split,
    "each arm loses units of another platform": lost_platforms,
    "assignments are lost": breaking(Fault.loses_units, (0.2, 1), has_past=False),
    "assignments are stamped late": breaking(
        lambda fault, log: fault.delays_entry(log, 10 ** fault.rng.uniform(1, 3)), buy_on_entry=0.5
    ),
    "orders stop": breaking(lambda fault, log: fault.loses(log, "orders"), (0.9, 1)),
    "errors stop": breaking(
        lambda fault, log: fault.loses(log, "errors"), order_lift=always(0.3), error_lift=always(0.3)
    ),
    "amounts turn to cents": breaking(lambda fault, log: fault.overwrites(log, "amount", 100 * log.orders.amount)),
    "amounts turn to zero": breaking(lambda fault, log: fault.overwrites(log, "amount", 0)),
    "rows lose their id": breaking(lambda fault, log: fault.overwrites(log, "unit", -1), (0.05, 1)),
    "rows lose their time": breaking(lambda fault, log: fault.overwrites(log, "time", np.nan), (0.05, 1)),
}
# These leave no trace but the effect that they imitate.
UNSEEN = {
    "a fifth to a half of the orders vanish": breaking(lambda fault, log: fault.loses(log, "orders"), (0.2, 0.5)),
}


def all_arms_fault(rng, damage, least_share):
    log = random_shop(rng).log(rng)
    return damage(random_fault(rng, (least_share, 1), in_one_arm=False), log)


IN_ALL_ARMS = {
    "half or more of the table is lost": (lambda fault, log: fault.loses(log, "orders", "errors"), 0.5),
    "days are loaded twice": (Fault.repeats, 1),
    "one event stops": (lambda fault, log: fault.loses(log, "errors"), 0.95),
}


def decides_wrongly(logs, rng):
    """Of the first fault that moves a metric enough: whether it ends in a decision that the whole data would not."""
    while True:
        clean, broken = map(last_morning, logs(rng))
        if not (abs(broken.diffs - clean.diffs) <= LEAST_MOVE * clean.standard_errors).all():
            return broken.decision in ("ship", "do_not_ship") and broken.decision != clean.decision


def would_freeze(damage, least_share, rng):
    return last_morning(all_arms_fault(rng, damage, least_share)).would_freeze


def alarms(morning):
    return morning.decision == "invalid", morning.health == "warn"


def healthy(shop, rng):
    return alarms(last_morning(random_shop(rng, shop).log(rng)))


def real(read, rng):
    return alarms(last_morning(random_cut(read(), rng), guards_errors=False))


def studies():
    for name, logs in (IN_ONE_ARM | UNSEEN).items():
        bound = Bound("wrong decisions", high=np.inf if name in UNSEEN else 0.05)
        yield Study(f"One arm: {name}", partial(decides_wrongly, logs), [bound], 800 if name == "orders stop" else 200)
    for name, fault in IN_ALL_ARMS.items():
        yield Study(f"All arms: {name}", partial(would_freeze, *fault), [Bound("would freeze", high=0.05)], 200)
    for name, shop in (USUAL_SHAPES | UNUSUAL_DAYS).items():
        bounds = [Bound("invalid", high=0.02), Bound("warn", high=0.1 if name in USUAL_SHAPES else np.inf)]
        yield Study(f"Healthy: {name}", partial(healthy, shop), bounds, 400)
    for name, read in {"groceries": groceries, "CDNOW": cdnow}.items():
        yield Study(f"Real log: {name}", partial(real, read), [Bound("invalid", high=0.02), Bound("warn")], 500)
