"""Runs the page's own YAML on a shop small enough to count by hand, and then changes the dbt metrics under it."""

import textwrap

import pytest
import yaml
from click.testing import CliRunner

from bucketwise.cli import main
from install.pages import blocks, file_of

SEEDS = {
    "assignments": """
        user_id,experiment_id,variant,assigned_at
        1,new_checkout,new,2026-03-02 09:00:00
        2,new_checkout,new,2026-03-02 09:00:00
        3,new_checkout,new,2026-03-02 09:00:00
        4,new_checkout,control,2026-03-02 09:00:00""",
    "orders": """
        order_id,user_id,ordered_at,amount,status
        1,1,2026-03-01 10:00:00,99,paid
        2,1,2026-03-03 10:00:00,10,paid
        3,1,2026-03-09 10:00:00,50,returned
        4,2,2026-03-15 12:00:00,30,paid
        5,2,2026-03-15 13:00:00,,paid
        6,4,2026-03-15 12:00:00,20,paid""",
}
SPINE, VARS, LAYER, EXPERIMENT = blocks("dbt-metrics.md", "yaml")

pytestmark = pytest.mark.long


def open_shop(project):
    for name, rows in SEEDS.items():
        project.write(f"seeds/{name}.csv", textwrap.dedent(rows).lstrip())
    project.set_vars(**yaml.safe_load(VARS)["vars"])
    for block in [*blocks("dbt-metrics.md", "sql"), SPINE, LAYER, EXPERIMENT]:
        project.write(file_of(block), block)


def edit(project, old, new):
    assert old in LAYER
    project.write(file_of(LAYER), LAYER.replace(old, new))


def means(project):
    rows = project.table("ab_results", is_latest=True)
    return dict(zip(rows.metric, rows["mean"], strict=True))


def test_recipe_and_its_later_life(project):
    open_shop(project)
    project.build(ab_now="2026-03-16")
    assert means(project) == pytest.approx({"gmv": 90 / 3, "return_rate": 1 / 4})
    listed = project.table("ab_metrics", metric="return_rate").iloc[0]
    assert (listed.direction, listed.description) == ("decrease", "The share of orders that came back")

    # Ended over 30 days ago, so it freezes whatever its health.
    edit(project, "'returned'", "'paid'")
    project.run(ab_now="2026-04-20")
    assert means(project) == pytest.approx({"gmv": 90 / 3, "return_rate": 3 / 4})
    assert project.table("ab_experiments").status.item() == "frozen"

    # One of its metrics has gone, and the other can no longer be translated.
    project.write(file_of(LAYER), LAYER.replace("agg: sum", "agg: max").replace("name: return_rate", "name: other"))
    project.run(ab_now="2026-04-21")
    assert means(project) == pytest.approx({"gmv": 90 / 3, "return_rate": 3 / 4})


def test_commands_take_a_dbt_metric_that_no_experiment_uses(project):
    open_shop(project)
    edit(project, "agg: sum", "agg: max")
    project.remove(file_of(EXPERIMENT))
    assert project.dbt("seed").success

    def command(*arguments):
        places = ["--project-dir", str(project.path), "--profiles-dir", str(project.path)]
        return CliRunner().invoke(main, [*arguments, *places, "--vars", "{ab_now: 2026-03-16}"], catch_exceptions=False)

    shown = command("check", "--show-sql", "return_rate")
    assert project.query(shown.stdout)["mean"].item() == pytest.approx(1 / 5)
    assert "Define a metric with the term `max`" in command("check", "--show-sql", "gmv").stderr
    assert "Did you mean 'return_rate'?" in command("check", "--show-sql", "return_rates").stderr
    assert "No problems" in command("check").stdout
