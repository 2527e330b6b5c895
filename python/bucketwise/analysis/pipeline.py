"""From the package's tables to the rows of ab_statistics, one experiment at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import Any

import numpy as np
import pyarrow as pa

from bucketwise import stats
from bucketwise.analysis import frames
from bucketwise.analysis.batches import BATCH_VALUES, read_sums
from bucketwise.analysis.checks import FAIL, STATUSES, check_batch
from bucketwise.analysis.comparisons import Subject, applicable, comparison, design, sample
from bucketwise.analysis.decision import decide, latest_cases
from bucketwise.analysis.experiment import Experiment
from bucketwise.analysis.health import HealthChecker
from bucketwise.analysis.insights import InsightFinder
from bucketwise.analysis.results import Results, day_alone, result_batches
from bucketwise.analysis.stored import Tables, read_experiments
from bucketwise.analysis.sums import Sums
from bucketwise.analysis.table import SCHEMA, record_batch
from bucketwise.analysis.values import infinite_values


def analyse(session: Any, tables: Tables, computation_ids: Sequence[int], batch_values: int = BATCH_VALUES) -> Any:
    """The frame that the Python model returns, for any stored computations."""
    parts = read_sums(tables.bucket_sums, read_experiments(tables, computation_ids), batch_values)
    batches = chain.from_iterable(
        Analysis(experiment).batches(own_parts)
        for experiment, own_parts in groupby(parts, lambda sums: sums.experiment)
    )
    return frames.write(session, pa.RecordBatchReader.from_batches(SCHEMA, batches))


class Analysis:
    """One experiment's. It sees each part of the sums once, and keeps nothing else that has buckets."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._subjects: list[Subject] = []
        self._days_alone: list[np.ndarray] = []
        self._insight_finder = InsightFinder(experiment)
        self._health_checker = HealthChecker(experiment)

    def batches(self, parts: Iterable[Sums]) -> Iterator[pa.RecordBatch]:
        experiment = self._experiment
        results = self._results(parts)
        checks, units, is_complete = self._health_checker.health()
        infinite = list(infinite_values(experiment, results))
        checks += infinite
        is_complete &= not any(check.status[-1] == FAIL for check in infinite)
        is_invalid = next(check.status == FAIL for check in checks if check.name == "sample_ratio")
        decision = decide(experiment, latest_cases(experiment, results), checks)
        summary = {
            "units": units,
            "status": STATUSES[max(check.status[-1] for check in checks)],
            "decision": decision.decision,
            "variant": decision.variant,
            "message": decision.reason,
            "is_complete": is_complete,
        }
        latest = {"computation_id": experiment.computation_id, "day": experiment.last_day}
        yield from result_batches(experiment, results, is_invalid)
        yield check_batch(experiment, checks)
        if decision.decision != "invalid":
            yield record_batch(self._insight_finder.insights(), kind="insight", **latest)
        yield record_batch([summary], kind="experiment", **latest)

    def _results(self, parts: Iterable[Sums]) -> Results:
        comparisons = chain.from_iterable(map(self._read, parts))
        first = next(comparisons, None)
        if first is None:
            return Results([], {})
        columns = stats.analyse(chain([first], comparisons), design(self._experiment))
        days_alone = np.concatenate(self._days_alone, axis=1)
        names = ("control_day_mean", "control_day_rows", "day_mean", "day_rows")
        return Results(self._subjects, columns | dict(zip(names, days_alone, strict=True)))

    def _read(self, sums: Sums) -> Iterator[stats.Comparison]:
        """Lazily, so that a metric's arrays are still in the processor's cache when they are tested."""
        experiment = self._experiment
        for metric in experiment.shown_metrics:
            slices, picked = applicable(sums, metric)
            if not slices:
                continue
            control, days_alone = sample(sums, metric, 0, picked), day_alone(sums, metric, picked)
            for arm in range(1, len(experiment.arms)):
                subjects = [Subject(metric, arm, piece) for piece in slices]
                compared = comparison(experiment, metric, arm, slices, control, sample(sums, metric, arm, picked))
                self._subjects += subjects
                self._days_alone.append(np.concatenate([days_alone[:, 0], days_alone[:, arm]]))
                if metric.decides:
                    self._insight_finder.keep(subjects, compared)
                yield compared
        self._health_checker.see(sums)
