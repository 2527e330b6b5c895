"""The baseline for a quantile: each experiment's rows, then tea-tasting's bootstrap. The last day, with no slices.

usage: bootstrap.py FOLDER
"""

import sys

import duckdb
import tea_tasting as tt

ROWS = """
    with units as (
        select user_id, min(assigned_at) as entered_at, min(variant) as variant
        from raw.assignments where experiment_id = ? group by user_id
    )
    select variant, load_ms from raw.events join units using (user_id)
    where event = 'page_view' and occurred_at >= entered_at"""


def main() -> None:
    warehouse = duckdb.connect(f"{sys.argv[1]}/warehouse.duckdb", read_only=True)
    for (experiment,) in warehouse.execute("select distinct experiment_id from raw.assignments").fetchall():
        rows = warehouse.execute(ROWS, [experiment]).to_arrow_table()
        print(experiment, tt.Experiment(p90=tt.Quantile("load_ms", 0.9, batch=100)).analyze(rows)["p90"])


if __name__ == "__main__":
    main()
