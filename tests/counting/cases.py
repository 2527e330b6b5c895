"""Runs many small cases in one dbt build, each as an experiment of its own.

A case is a generator: it records what its units did, yields its experiment's settings, and checks the results.
"""

from collections import defaultdict
from datetime import date, datetime, timedelta

import pyarrow as pa

FIRST_DAY = date(2026, 3, 2)


def at(day=0, **time):
    """A time in the experiment, which starts on day 0. Noon unless told."""
    return datetime(2026, 3, 2) + timedelta(days=day, **(time or {"hours": 12}))


class Case:
    def __init__(self, name, tables, project):
        self.name, self.tables, self.project = name, tables, project
        self._units = 0

    def add(self, table, **columns):
        self.tables[table].append(columns)

    def assign(self, variant="variant", time=None, unit=None, **dimensions):
        """Adds an assignment row, of a new unit unless one is given, and returns the unit."""
        self._units += 1
        unit = unit or f"{self.name} {self._units}"
        self.add("assignments", user_id=unit, test=self.name, variant=variant, at=time or at(hours=1), **dimensions)
        return unit

    def log(self, unit, kind="order", time=None, **columns):
        self.add("events", user_id=unit, kind=kind, at=time or at(), **columns)

    def buyers(self, variant, buyers, units, amount=1.0):
        for n in range(units):
            unit = self.assign(variant)
            if n < buyers:
                self.log(unit, amount=amount)

    def history(self, metric, value="all", experiment=None):
        key = {"experiment": experiment or self.name, "metric": metric, "dimension_value": value}
        return self.project.table("ab_results", **key).sort_values("as_of_date")

    def latest(self, metric, value="all", experiment=None):
        return self.history(metric, value, experiment).iloc[-1]

    def health(self, check):
        return self.project.table("ab_health", experiment=self.name, check_name=check, is_latest=True)


def prepare(project, scenarios):
    """Runs each case up to its yield and loads the rows. Returns the waiting cases and their experiments."""
    tables, waiting, experiments = defaultdict(list), {}, []
    for scenario in scenarios:
        name = scenario.__name__
        waiting[name] = scenario(Case(name, tables, project))
        blocks = next(waiting[name])
        for block in blocks if isinstance(blocks, list) else [blocks]:
            experiments.append({"name": name, "start": FIRST_DAY, "variants": ["control", "variant"], **block})
    for name, rows in tables.items():
        columns = {column for row in rows for column in row}
        project.load(**{name: pa.table({column: [row.get(column) for row in rows] for column in sorted(columns)})})
    return waiting, experiments
