"""What each of the compiler's optimisations is worth: a build without it, against one with all."""

from collections.abc import Iterator

from benchmarks.speed.data import Shape
from benchmarks.speed.metrics import drawn_metrics, many_metrics, one_of_each_kind
from benchmarks.speed.mornings import AGED, before_last_morning
from benchmarks.speed.workload import Bench, Rows, Workload

# Each is listed under the workload in which it has most to do.
TRIED_ON = {
    "daily": [
        "integer_ids", "paired_slicings", "nth_rows", "merged_stretches", "daily_keys",
        "first_sightings", "direct_sums", "ordered_rows", "single_roll_up",
    ],
    "cuped": ["merged_pre_periods", "lone_days", "unfiltered_rows"],
    "window": ["closed_windows"],
    "threshold": ["reachable_units"],
    "100 small experiments": ["ordered_figures"],
    "wide": ["packing_by_readers", "sparse_joins"],
    "the morning of day 84": ["opening_sightings", "new_rows_alone", "active_keys"],
}  # fmt: skip


def optimisations(bench: Bench) -> Rows:
    for work, workload in _workloads(bench):
        with_all = bench.build(workload)
        yield f"{work}, with all", with_all
        for name in TRIED_ON[work]:
            workload.set_vars(ab_optimisations_off=[name])
            without = bench.build(workload)
            yield f"{work}, without {name}", f"{without}; it saves {1 - with_all.seconds / without.seconds:.0%}"
        workload.set_vars(ab_optimisations_off=[])


def _workloads(bench: Bench) -> Iterator[tuple[str, Workload]]:
    yield "daily", bench.workload(Shape())
    yield "cuped", bench.workload(Shape(days_before=14))
    workload = bench.workload(Shape(load_times=True))
    for kind in "window", "threshold":
        workload.define(one_of_each_kind(), workload.experiments(primary=[kind]))
        yield kind, workload
    yield "100 small experiments", bench.workload(Shape(experiments=100, share=0.01))
    workload = bench.workload(Shape(experiments=100, share=0.02))
    workload.define(many_metrics(), drawn_metrics(workload.experiments()))
    yield "wide", workload
    yield "the morning of day 84", before_last_morning(bench.workload(AGED))
