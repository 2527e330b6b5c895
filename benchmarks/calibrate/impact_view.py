"""The real ab_impact, over results that are put straight into the stored tables."""

import tempfile
from functools import cache
from pathlib import Path

import duckdb
import pandas as pd

from tests.harness import Project

RESULT_COLUMNS = "units, std, control_units, control_mean, control_std, diff_se, raw_diff_se, lift, lift_low, verdict"
# `given` has those, and computation_id, variant, metric, direction, role and is_shipped.
FILL = f"""
    delete from ab_plan; delete from ab_stored_experiments; delete from ab_layout; delete from ab_stored_statistics;
    insert into ab_plan by name
    select computation_id as experiment, 'frozen' as action, 'shipped' as outcome,
        min(variant) filter (is_shipped) as outcome_variant
    from given group by computation_id;
    insert into ab_stored_experiments by name
    select distinct computation_id as experiment, computation_id, 1 as last_day, true as is_frozen, 'ship' as decision
    from given;
    insert into ab_layout by name select distinct computation_id, metric, direction, role from given;
    insert into ab_stored_statistics by name
    select computation_id, variant, metric, 'result' as kind, 1 as day, 0 as slice, {RESULT_COLUMNS} from given
"""


def impact_of(given: pd.DataFrame, connection: duckdb.DuckDBPyConnection | None = None) -> pd.DataFrame:
    """Each row with its columns of ab_impact. It replaces the results that the warehouse has."""
    connection = connection or _empty_warehouse()
    connection.register("given", given)
    connection.execute(FILL)
    return connection.sql("""
        select given.*, impact.* exclude (experiment, variant, metric, lift, is_shipped)
        from given join ab_impact as impact
            on cast(computation_id as varchar) = experiment and given.variant = impact.variant
            and given.metric = impact.metric
        order by computation_id, given.variant
    """).df()


@cache
def _empty_warehouse() -> duckdb.DuckDBPyConnection:
    """What dbt builds for a project without experiments, copied into memory."""
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.run("--select", "+ab_impact")
        connection = duckdb.connect(config={"threads": 1})
        connection.execute("set enable_progress_bar = false")  # It would be printed in the middle of the table.
        connection.execute(f"attach '{project.database}'; copy from database warehouse to memory; detach warehouse")
    return connection
