"""Ways in which a pipeline breaks. Each gives a broken log."""

from dataclasses import dataclass, replace

import numpy as np

from benchmarks.calibrate.shop import DAYS, MINUTE, Events, Log


@dataclass(frozen=True)
class Fault:
    """It strikes a `share` of one arm's rows, or with no `arm` of all, from the day `since` to before `until`."""

    rng: np.random.Generator
    arm: int | None = None
    since: float = 0
    until: float = DAYS
    share: float = 1

    def strikes(self, log: Log, unit: np.ndarray, time: np.ndarray) -> np.ndarray:
        in_arm = True if self.arm is None else log.arm[unit] == self.arm
        return in_arm & (time >= self.since) & (time < self.until) & (self.rng.random(len(unit)) < self.share)

    def loses(self, log: Log, *names: str) -> Log:
        for name in names:
            events = getattr(log, name)
            log = replace(log, **{name: events.where(~self.strikes(log, events.unit, events.time))})
        return log

    def repeats(self, log: Log) -> Log:
        orders, errors = (
            rows + rows.where(self.strikes(log, rows.unit, rows.time)) for rows in (log.orders, log.errors)
        )
        return replace(log, orders=orders, errors=errors)

    def overwrites(self, log: Log, column: str, values: float | np.ndarray) -> Log:
        orders: Events = log.orders
        changed = np.where(self.strikes(log, orders.unit, orders.time), values, getattr(orders, column))
        return replace(log, orders=replace(orders, **{column: changed}))

    def delays_entry(self, log: Log, minutes: float) -> Log:
        return replace(log, entry=log.entry + self._strikes_units(log) * minutes * MINUTE)

    def loses_units(self, log: Log, platform: int | None = None) -> Log:
        is_lost = self._strikes_units(log) & (True if platform is None else log.platform == platform)
        return replace(log, entry=np.where(is_lost, np.nan, log.entry))

    def _strikes_units(self, log: Log) -> np.ndarray:
        return self.strikes(log, np.arange(len(log.arm)), log.entry)
