"""Ways of putting the package into service."""

import pytest
import yaml
from click.testing import CliRunner

from bucketwise.cli import main
from harness import PACKAGE
from hosts.shop import ASSIGNED, ASSIGNMENTS, NOW, ORDERS, edit_profile, experiment, fact, means, spending

RIGHT = {("checkout", "orders"): (10, 12)}


@pytest.fixture
def shop(project):
    """Its orders are by day, as midnight timestamps, which only the first model of a run finds out."""
    project.load(
        assigned=ASSIGNED.format(["checkout"]),
        orders=f"select * replace (cast(cast(ordered_at as date) as timestamp) as ordered_at) from ({ORDERS})",
    )
    assignments = [{"source": ["raw", "assigned"], **ASSIGNMENTS}]
    project.set_vars(ab_assignments=assignments, ab_facts=[fact("orders")], ab_now=NOW)
    project.define(**spending("orders"), experiments=[experiment("checkout", "orders")])
    return project


def test_one_model_at_a_time_each_followed_by_its_tests(shop):
    order = list(shop.run("--exclude", "tag:ab_monitor").statuses)
    for name, kind in shop.query("select table_name, table_type from information_schema.tables").to_numpy():
        if name.startswith("ab_"):
            shop.query(f"drop {kind.removeprefix('BASE ')} {name}")
    tested = []
    for model in order:
        # `build` selects a model's tests just as `test` does.
        tested += [name for name in shop.build("--select", model).statuses if name != model]
    assert len(tested) == len(list(PACKAGE.glob("tests/data/*.sql")))
    assert means(shop) == RIGHT


def test_in_an_attached_database_and_reported_after_a_first_run_without_the_monitor(shop, tmp_path):
    edit_profile(shop, dev={"attach": [{"path": str(shop.path / "other.duckdb"), "alias": "other"}]})
    shop.settings = {"models": {"bucketwise": {"+database": "other"}}}
    shop.set_vars()
    steps = yaml.safe_load((PACKAGE / "examples/ci/daily.yml").read_text())["jobs"]["build"]["steps"]
    assert any(step.get("run", "").endswith("--exclude tag:ab_monitor") for step in steps)

    shop.run("--exclude", "tag:ab_monitor")

    places = [f"--project-dir={shop.path}", f"--profiles-dir={shop.path}"]
    result = CliRunner().invoke(main, ["report", "--out", str(tmp_path / "report"), *places])
    assert result.exit_code == 0, result.output
    assert "+20.0%" in result.output
