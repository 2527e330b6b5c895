"""How evenly each seed would have split the metrics' history."""

from typing import Any

import numpy as np

from bucketwise.analysis.sums import UNITS
from bucketwise.planning.history import History, Question
from bucketwise.warehouse import Warehouse, WarehouseError


class SeedSearch:
    """`lifts` and `scores` compare each other variant with control. They are shaped (seeds, metrics, variants)."""

    @np.errstate(all="ignore")
    def __init__(self, warehouse: Warehouse, question: Question, experiment: dict[str, Any], seeds: int) -> None:
        self.history = History(warehouse, "seed_query", question, name=experiment["name"], seeds=seeds)
        variants = [variant["name"] for variant in experiment["variants"]]
        self.seeds, seed_places = np.unique(self.history.rows["seed"].to_numpy(), return_inverse=True)
        variant_places = np.array([variants.index(name) for name in self.history.rows["variant"].to_pylist()])

        def one_bucket(column: int) -> np.ndarray:
            shape = len(self.seeds), len(variants)
            return self.history.spread(column, (seed_places, variant_places), shape)[..., None]

        self.units = round(one_bucket(UNITS)[0].sum())
        means = np.stack([self.history.arm(name, one_bucket).estimate().value for name in question.metrics], axis=1)
        control = means[..., :1]
        differences = means[..., 1:] - control
        self.lifts = differences / abs(control)

        # Each seed is a random split, so the spread of a difference over the seeds is its standard error.
        errors = np.sqrt(np.ma.masked_invalid(differences**2).mean(axis=0).filled(0))
        self._varies = errors > 1e-9 * np.ma.masked_invalid(abs(control)).mean(axis=0).filled(0)
        if not self._varies.any():
            raise WarehouseError(f"No metric varies between units from {self.history.period}, so any seed will do.")
        self.scores = np.where(self._varies, differences / errors, np.nan)

    @property
    def imbalances(self) -> np.ndarray:
        """Each seed's largest difference, in standard errors. Infinite if it leaves a variant without data."""
        return np.nan_to_num(abs(self.scores[:, self._varies]), nan=np.inf).max(axis=1)
