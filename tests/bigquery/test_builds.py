"""The real adapter builds the shop twice on the emulator, which runs only what the analyzer accepts."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from bigquery import comparison
from bigquery.emulator.engine import Engine, Statement
from bigquery.emulator.server import BYTES_A_READ
from bigquery.project import BigQueryProject, emulated, flags
from bucketwise.cli import main
from bucketwise.notify.news import Deliveries, read_news
from bucketwise.warehouse import Warehouse
from engines import shop
from harness import Project

pytestmark = pytest.mark.long


@dataclass
class Build:
    on_bigquery: dict[str, pd.DataFrame]
    on_duckdb: dict[str, pd.DataFrame]
    statements: list[Statement]
    bytes_billed: dict[str, int]  # by model, as dbt reports them


@dataclass
class History:
    bigquery: BigQueryProject
    duckdb: Project
    engine: Engine
    builds: list[Build]
    results_after_broken_run: pd.DataFrame


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    engine = Engine()
    with emulated(tmp_path_factory.mktemp("bigquery"), engine) as bigquery:
        duckdb = comparison.set_up(bigquery, tmp_path_factory.mktemp("duckdb"))

        def build(now):
            engine.statements = []
            tables = comparison.build(bigquery, now)
            results = json.loads((bigquery.path / "target/run_results.json").read_text())["results"]
            billed = {one["unique_id"].split(".")[2]: one["adapter_response"].get("bytes_billed") for one in results}
            return Build(tables, comparison.build(duckdb, now), list(engine.statements), billed)

        first = build(shop.FIRST_RUN)
        bigquery.run("--select", "+ab_coverage", ab_now="2026-03-10 16:00:00")
        between = bigquery.table("ab_results")
        yield History(bigquery, duckdb, engine, [first, build(shop.SECOND_RUN)], between)


def reads(statements: list[Statement]) -> Counter:
    """How often each of the shop's own tables is scanned."""
    scans = [statement for statement in statements if "limit 0" not in statement.sql]
    names = Counter(name.rpartition(".")[2] for statement in scans for name in statement.reads)
    return Counter({name: names[name] for name in shop.TABLES})


@pytest.mark.parametrize("run", [0, 1], ids=["first", "second"])
@pytest.mark.parametrize("table", comparison.TABLES)
def test_equals_duckdb(history, run, table):
    build = history.builds[run]
    comparison.assert_same(build.on_bigquery[table], build.on_duckdb[table])


def test_the_comparison_is_of_real_numbers_and_can_fail(history):
    tables = history.builds[1].on_bigquery
    results = tables["ab_results"]
    assert set(results.dropna(subset="p_value").metric) == set(tables["ab_metrics"].metric) - {"per_nothing"}
    assert {"a'b", "c\\d", "1", "true"} <= set(results.variant)
    assert {"1", "1.5", 'it\'s \\ "ios", home'} <= set(results.dimension_value)
    assert "load_p90" in set(tables["ab_alerts"].metric)
    assert [name for name, rows in tables.items() if rows.empty] == []
    with pytest.raises(AssertionError):
        comparison.assert_same(results.assign(mean=results["mean"] * (1 + 1e-8)), results)


def test_a_run_that_stops_halfway_shows_nothing_and_is_cleared_away(history):
    comparison.assert_same(history.results_after_broken_run, history.builds[0].on_duckdb["ab_results"])
    projects = history.bigquery, history.duckdb
    comparison.assert_same(*(project.table("ab_coverage").drop(columns="fingerprint") for project in projects))
    constant_delete = re.compile(r"delete from \S+`ab_coverage`\s+where computation_id in \([-\d, ]+\)")
    assert any(constant_delete.search(statement.sql) for statement in history.builds[1].statements)


@pytest.mark.parametrize("run", [0, 1], ids=["first", "second"])
def test_tables_are_read_as_often_as_the_docs_say(history, run):
    statements = history.builds[run].statements
    monitor = [statement for statement in statements if statement.node == "ab_stored_ticks"]
    daily = [statement for statement in statements if statement.node not in ("ab_stored_ticks", "served")]
    # Once for the fingerprints, and once for the days that differ: the tables without times have none the second time.
    # One more for each table with times, and for each that has float ids, text times or an expression that computes.
    # And one for the rows without a time, for each kind of unit whose deciding metrics read the fact.
    # And one of the assignments, for the dimensions that an experiment does not slice by.
    untimed = 1 if run else 2
    expected = Counter(events=5, orders=6, ratings=2, calls=4, balances=untimed, exposures=4, sellers=untimed)
    assert dict(reads(daily)) == expected
    # A fact that says who counts is read again for its own experiment. The first tick finds no ledger, so it looks
    # twice: at the last day, and at all.
    later, first = Counter(events=3, orders=3, exposures=2, calls=3), Counter(events=4, orders=5, exposures=3, calls=5)
    assert dict(+reads(monitor)) == (later if run else first) + Counter(ratings=1)


def test_a_frozen_experiment_is_not_read_again(history):
    frozen = history.bigquery.table("ab_stored_experiments", is_frozen=True)
    assert list(frozen.experiment) == ["checkout"]
    first, second = (" ".join(statement.sql for statement in build.statements) for build in history.builds)
    for trace in "'2026-02-22 05:00:00+00'", f"computation_id = {frozen.computation_id[0]} and slice":
        assert trace in first
        assert trace not in second


@pytest.mark.parametrize(
    ("table", "clause"),
    [
        ("ab_ledger", "partition by range_bucket( day,"),
        ("ab_ledger", "cluster by source"),
        ("ab_bucket_sums", "partition by range_bucket( computation_id,"),
        ("ab_bucket_sums", "cluster by computation_id, slice"),
        ("ab_stored_statistics", "partition by range_bucket( computation_id,"),
        ("ab_stored_statistics", "cluster by kind, computation_id"),
        ("ab_stored_ticks", "cluster by entry, experiment"),
    ],
)
def test_large_tables_are_laid_out_for_their_readers(history, table, clause):
    assert clause in " ".join(history.engine.tables[f"acme.shop.{table}"]["ddl"].split())


def command(project: Project, *arguments: str) -> str:
    result = CliRunner().invoke(main, [*arguments, *flags(project), "--vars", f"ab_now: '{shop.SECOND_RUN}'"])
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.parametrize(
    "arguments",
    [
        "check",
        "plan --population searches --metric trimmed --metric load_p90 --days 7",
        "find-seed later --population searches --metric conversion --seeds 50 --days 7",
        "notify --dry-run",
    ],
)
def test_commands_say_the_same(history, arguments):
    assert command(history.bigquery, *arguments.split()) == command(history.duckdb, *arguments.split())


def test_the_command_needs_no_python_runtime(tmp_path):
    with emulated(tmp_path / "bigquery", Engine()) as bigquery:
        duckdb = comparison.set_up(bigquery, tmp_path / "duckdb")
        command(bigquery, "build", "--exclude", "tag:ab_monitor")
        duckdb.run("--exclude", "tag:ab_monitor", ab_now=shop.SECOND_RUN)
        for name in "ab_results", "ab_experiments":
            comparison.assert_same(bigquery.table(name), duckdb.table(name))


def test_the_report_is_written(history, tmp_path: Path):
    command(history.bigquery, "report", "--out", str(tmp_path))
    assert "ranking" in (tmp_path / "index.html").read_text()


def test_deliveries_are_remembered(history):
    warehouse = Warehouse(*flags(history.bigquery))
    first, *others = news = read_news(warehouse)
    Deliveries(warehouse, read_only=False).record([first], "o'clock")
    assert Deliveries(Warehouse(*flags(history.bigquery)), read_only=True).unsent(news, "o'clock") == others


def test_the_analyses_are_accepted(history):
    assert history.bigquery.dbt("compile", "--select", "resource_type:analysis").success
    files = list(history.bigquery.path.glob("target/compiled/bucketwise/analyses/*.sql"))
    assert files
    for file in files:
        assert "variant" in history.bigquery.query(file.read_text()).columns, file.name


def test_the_bytes_billed_are_those_of_every_statement(history):
    own = [one for one in history.builds[0].statements if one.node == "ab_bucket_sums"]
    reads = sum(len(one.reads) for one in own if re.search("insert into|create temp table", one.sql))
    assert reads > 50
    assert history.builds[0].bytes_billed["ab_bucket_sums"] == pytest.approx(reads * BYTES_A_READ, abs=BYTES_A_READ)


def test_each_pass_is_a_job_of_its_own(history):
    inserts = [one.sql for one in history.builds[0].statements if one.node == "ab_bucket_sums"]
    assert max(sql.count(" as block,") for sql in inserts) == 1


def test_no_step_gathers_a_whole_arm_or_all_units(history):
    history.engine.statements = []
    command(history.bigquery, "find-seed", "later", "--population=searches", "--metric=conversion", "--seeds=50")
    sql = " ".join(statement.sql for statement in history.engine.statements + history.builds[0].statements)
    assert "over (order by unit_id)" not in sql
    assert not re.search(r"array_agg\((?![^\n]*limit 1)", sql)
