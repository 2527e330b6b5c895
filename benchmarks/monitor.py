"""Times a tick of the monitor at the end of day 1 and of day 14: python -m benchmarks.monitor"""

import argparse
import datetime as dt
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from tests.harness import Project

START, DAYS, WINDOW = dt.datetime(2026, 3, 2), 14, dt.timedelta(minutes=10)
LOADS_PER_USER = 20


def ramp(folder: Path, rows: int, days: int) -> Project:
    """The first days of a 10% ramp. Users enter steadily and keep coming back. p50 and p90 are watched in 55 slices."""
    users, seconds = rows // LOADS_PER_USER, DAYS * 86400
    project = Project(folder, threads=os.cpu_count() or 1)
    project.load(
        assignments=f"""
            select
                n as user_id, if(hash(n) % 10 = 0, 'new', 'control') as variant, 'area ' || hash(n, 1) % 8 as country,
                timestamp '{START}' + to_seconds(n * {seconds} // {users}) as assigned_at
            from range({users * days // DAYS}) as users (n)""",
        loads=f"""
            select
                (hash(n) % (n // {LOADS_PER_USER} + 1))::bigint as user_id, 'page ' || hash(n, 1) % 5 as page,
                300 * exp(hash(n, 2) % 10000 / 5000) as ms,
                timestamp '{START}' + to_seconds(n * {seconds} // {rows}) as loaded_at
            from range({rows * days // DAYS}) as loads (n)""",
    )
    columns = {"unit_id": "user_id", "experiment": "'ramp'", "variant": "variant", "timestamp": "assigned_at"}
    fact = {"name": "loads", "timestamp": "loaded_at", "units": {"user": "user_id"}, "dimensions": ["page"]}
    project.set_vars(
        ab_assignments=[{"source": ["raw", "assignments"], "unit": "user", "dimensions": ["country"], **columns}],
        ab_facts=[{"source": ["raw", "loads"], **fact}],
    )
    experiment = {
        "name": "ramp",
        "start": str(START),
        "variants": [{"name": "control", "weight": 90}, {"name": "new", "weight": 10}],
        "guardrails": ["load_p50", "load_p90"],
        "dimensions": ["page", "country", ["page", "country"]],
        "monitor": True,
    }
    metrics = [
        {"name": f"load_p{percent}", "quantile": {"of": "load_ms", "q": percent / 100}, "direction": "decrease"}
        for percent in (50, 90)
    ]
    observation = {"name": "load_ms", "fact": "loads", "value": "ms"}
    project.define(observations=[observation], metrics=metrics, experiments=[experiment])
    return project


def tick(project: Project, now: dt.datetime) -> float:
    """Seconds for the whole process, with nothing saved from an earlier parse."""
    shutil.rmtree(project.path / "target", ignore_errors=True)
    began = time.perf_counter()
    run = project.dbt_process("build", "--select", "tag:ab_monitor", ab_now=str(now))
    if not run.success:
        raise SystemExit(run.log)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000, help="page loads over the 14 days")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    medians = {}
    for day in (1, DAYS):
        with tempfile.TemporaryDirectory() as folder:
            project, midnight = ramp(Path(folder), args.rows, day), START + dt.timedelta(days=day)
            first, *others = [tick(project, midnight - back * WINDOW) for back in range(args.runs, -1, -1)]
            medians[day], windows = statistics.median(others), project.table("ab_monitor").window_start.nunique()
        print(f"| day {day} | a tick: {medians[day]:.1f} s | the first, of all {windows:,} windows: {first:.1f} s |")
    print(f"Day {DAYS} costs {medians[DAYS] / medians[1]:.2f}x day 1.")


if __name__ == "__main__":
    main()
