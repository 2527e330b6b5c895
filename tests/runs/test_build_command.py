"""`bucketwise build` gives what `dbt build` gives, and keeps its promises when it is stopped."""

import pytest
from click.testing import CliRunner

from bucketwise.analysis.table import SCHEMA
from bucketwise.cli import main
from bucketwise.warehouse import Warehouse
from runs.shop import Shop, assert_same, march

pytestmark = pytest.mark.long


def build(shop, *arguments):
    places = ["--project-dir", str(shop.path), "--profiles-dir", str(shop.path)]
    return CliRunner().invoke(main, ["build", *places, "--vars", f"ab_now: '{march(16)}'", *arguments])


def test_it_goes_on_from_the_python_model(shop, history):
    result = build(shop, "--threads", "2", "--select", "ab_plan+")
    assert result.exit_code == 0, result.output
    assert "1 of 1 tested live" in result.output
    assert_same(shop.seen(), history.days[16].seen)
    assert list(shop.table("ab_statistics")) == SCHEMA.names


def test_nothing_is_published_until_all_statistics_are_written(shop, history, monkeypatch):
    live, append = shop.numbers("live"), Warehouse.append

    def append_and_stop(warehouse, *arguments):
        append(warehouse, *arguments)
        raise KeyboardInterrupt

    log = shop.run_on(16, ab_statistics="command").log
    assert "ab_statistics has not run. Run `bucketwise build --select ab_plan+`." in log
    assert "Run `dbt" not in log
    assert_same(shop.numbers("live"), live)
    with monkeypatch.context() as stopped:
        stopped.setattr(Warehouse, "append", append_and_stop)
        assert build(shop, "-s", "ab_command_statistics+").exit_code == 1
    assert len(shop.table("ab_statistics"))
    assert build(shop, "--select", "ab_stored_statistics+").exit_code == 0
    assert_same(shop.numbers("live"), live)

    assert build(shop, "--select", "ab_command_statistics+").exit_code == 0
    assert_same(shop.seen(), history.days[16].seen)


def test_selection_and_failures_are_as_in_one_build(history, tmp_path):
    shop = Shop(tmp_path)
    shop.arrive(16)
    shop.write("models/broken.sql", "select error('broken') as one")
    shop.write("models/after_both.sql", "from {{ ref('broken') }}, {{ ref('bucketwise', 'ab_results') }}")
    shop.write("models/scorecard.sql", "from {{ ref('bucketwise', 'ab_results') }}")
    shop.write("models/unwanted.sql", "select 1 as one")
    shop.write(
        "selectors.yml",
        {
            "selectors": [
                {"name": "wanted", "definition": {"union": ["+after_both", "+scorecard", "ab_daily", "ab_buckets"]}}
            ]
        },
    )
    shop.settings = {"models": {"shop": {"+materialized": "table"}}}
    shop.set_vars()
    result = build(shop, "--selector", "wanted")
    assert result.exit_code == 1
    assert "after_both" not in result.output
    assert set(shop.query("show tables").name) & {"unwanted", "scorecard"} == {"scorecard"}
    assert_same(shop.numbers("live"), history.live)
    assert "is not a YAML map" in build(shop, "--vars", "[1]").output


def test_another_warehouse_gets_one_sentence(project):
    macro = "{% macro elsewhere() %}{% do target.update(type='trino') %}{{ bucketwise.new_schedule() }}{% endmacro %}"
    project.write("macros/elsewhere.sql", macro)
    assert "This target is on trino, and bucketwise runs only on" in project.dbt("run-operation", "elsewhere").log
