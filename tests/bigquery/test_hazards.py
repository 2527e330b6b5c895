"""What BigQuery does and DuckDB does not: refused listings, policy tags, streamed rows and errors without a guard."""

from types import SimpleNamespace

import duckdb
import pytest

from bigquery.emulator.engine import Engine
from bigquery.project import emulated
from hosts.shop import ASSIGNED, ASSIGNMENTS, NOW, ORDERS, experiment, fact, means, spending

TABLES = {
    "assigned": ASSIGNED.format(["streamed", "tagged", "failing"]),
    "streamed": f"select *, if(user_id < 300, cast(ordered_at as date), null) as loaded_on from ({ORDERS})",
    "tagged": ORDERS,
    "failing": f"select * replace (if(user_id = 7, 'n/a', cast(amount as varchar)) as amount) from ({ORDERS})",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    engine = Engine(tagged_tables=("tagged",))
    with emulated(tmp_path_factory.mktemp("hazards"), engine) as project:
        tables = {name: duckdb.sql(sql).to_arrow_table() for name, sql in TABLES.items()}
        project.load({"streamed": "loaded_on"}, **tables)
        project.set_vars(
            ab_assignments=[{"source": ["raw", "assigned"], **ASSIGNMENTS}],
            ab_facts=[fact("streamed", partition_date="loaded_on"), fact("tagged", timestamp=None), fact("failing")],
        )
        lists = spending("streamed", "tagged", "failing")
        lists["observations"][2]["value"] = "cast(amount as float64)"
        project.define(**lists, experiments=[experiment(name, name) for name in ["streamed", "tagged", "failing"]])
        run = project.dbt("run", "--exclude", "tag:ab_monitor", ab_now=NOW)
        yield SimpleNamespace(project=project, engine=engine, run=run)


def test_streamed_rows_and_tagged_tables_count_and_a_failing_row_stays_where_it_is(built):
    assert means(built.project) == {(name, name): (10, 12) for name in ["streamed", "tagged"]}
    assert built.run.statuses["ab_problems"] == "error"
    assert "observation 'failing': `value: cast(amount as float64)` fails on a row of failing" in built.run.log
    assert "table 'tagged': it has a column of times" in built.run.log


def test_a_refused_listing_replaces_no_stored_table(built):
    before = built.project.table("ab_coverage")
    built.engine.refuses_listing = True
    built.project.run("--select", "+ab_coverage", ab_now=NOW)
    built.engine.refuses_listing = False
    after = built.project.table("ab_coverage")
    assert len(after) == 2 * len(before)
    assert after.computation_id.nunique() == 2 * before.computation_id.nunique()
