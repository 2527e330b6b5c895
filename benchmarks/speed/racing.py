"""A build against the baseline, whose results it must match."""

from benchmarks.speed.workload import Bench, Rows, Workload, take_turns


def race(bench: Bench, workload: Workload, *options: str) -> Rows:
    baseline = bench.baseline("baseline.py", workload, "--out", "means.csv", *options)
    ours, theirs = take_turns(bench.runs, workload.build, baseline)
    yield "dbt build", ours
    yield " ".join(["baseline", *options]), f"{theirs}; dbt build is {theirs.seconds / ours.seconds:.2f}x faster"
    yield "slowest models", workload.slowest_models()

    # With CUPED the baseline gives only adjusted means, so there the differences are compared, in standard errors.
    gap = "greatest(abs(ours.mean / theirs.mean - 1), abs(ours.control_mean / theirs.control_mean - 1))"
    tolerance = 1e-9
    if "--cuped" in options:
        gap, tolerance = "abs(diff - (theirs.mean - theirs.control_mean)) / diff_se", 1
    [(count, missing, worst)] = workload.query(
        f"""select count(*), count(*) - count({gap}), max({gap}) from '{workload.folder / "means.csv"}' as theirs
        left join ab_results as ours using (experiment, as_of_date, dimension, dimension_value, metric)"""
    )
    if missing or worst > tolerance:
        raise SystemExit(f"The results differ from the baseline's: {missing} missing, worst gap {worst}")
    yield "comparisons checked against the baseline", f"{count:,}; worst gap {worst:.1e}"
