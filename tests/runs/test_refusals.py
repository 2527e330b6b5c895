"""A build that cannot be right stops, says why, and changes nothing."""

import bucketwise
from runs.shop import assert_same, editable_definitions, march


def test_bad_definitions_fail_the_build_and_change_no_result(shop):
    before = shop.seen(tables=["ab_results", "ab_daily", "ab_buckets"])
    lists, entries = editable_definitions()
    entries["metrics", "clicks"]["numerator"] = "clickz"
    entries["experiments", "live"].update(end="2026-02-01", primry=["revenue"])
    shop.define(**lists)
    run = shop.dbt("run", ab_now=march(16))
    assert not run.success
    for part in "models/definitions.yml", "clickz", "primry", "`end`":
        assert part in run.log
    assert_same(shop.seen(), before)


def test_a_bad_column_is_named_with_its_observation_and_file(shop, history):
    live = shop.numbers("live")
    lists, entries = editable_definitions()
    lists["observations"].append({"name": "tips", "fact": "orders", "value": "gratuity"})
    entries["metrics", "first_day_orders"]["numerator"] = "tips"
    shop.define(**lists)
    run = shop.dbt("run", ab_now=march(16))
    assert not run.success
    for part in "gratuity", "tips", "models/definitions.yml":
        assert part in run.log
    assert_same(shop.numbers("live"), live)


def test_a_library_of_another_version_stops_the_build(shop, monkeypatch):
    live, version = shop.numbers("live"), bucketwise.__version__
    monkeypatch.setattr(bucketwise, "__version__", "0.0.1")
    run = shop.dbt("run", ab_now=march(16))
    assert not run.success
    assert "0.0.1" in run.log
    assert version in run.log
    assert_same(shop.numbers("live"), live)


def test_a_project_wide_materialization_loses_nothing(shop, history):
    """It outranks the package's own, and would turn stored tables into ones that every run replaces."""
    settings = (shop.path / "dbt_project.yml").read_text()
    shop.write("dbt_project.yml", settings + "models: {+materialized: table}")
    run = shop.dbt("run", ab_now=march(16))
    shop.write("dbt_project.yml", settings)
    assert not run.success
    assert "materialized" in run.log
    assert_same(shop.numbers("finished"), history.frozen)


def test_without_vars_it_builds_empty_tables_and_says_what_to_add(project):
    run = project.build("--warn-error")
    assert "ab_assignments" in run.log
    assert all(name.startswith("ab_") or "_ab_" in name for name in run.statuses)
    for name in "ab_results", "ab_buckets", "ab_daily", "ab_health", "ab_experiments", "ab_metrics":
        assert project.table(name).empty
