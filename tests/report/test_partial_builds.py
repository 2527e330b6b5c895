"""A report from a target that has only some of the package's tables."""

import yaml
from click.testing import CliRunner
from playwright.sync_api import expect

from bucketwise.cli import main


def test_it_needs_no_monitor_and_names_what_it_does_need(project, page):
    def report():
        places = ["--project-dir", str(project.path), "--profiles-dir", str(project.path)]
        return CliRunner().invoke(main, ["report", "--out", str(project.path / "out"), *places], catch_exceptions=False)

    project.load(units="select range as id, if(id % 2 = 0, 'control', 'new') as arm, id % 7 as amount from range(900)")
    table = {"source": ["raw", "units"]}
    project.set_vars(
        ab_assignments=[table | {"unit": "user", "unit_id": "id", "experiment": "'checkout'", "variant": "arm"}],
        ab_facts=[table | {"name": "orders", "units": {"user": "id"}}],
        ab_now="2026-03-05",
    )
    project.define(
        observations=[{"name": "amount", "fact": "orders", "value": "amount"}],
        metrics=[{"name": "revenue", "numerator": "amount"}],
        experiments=[
            {"name": "checkout", "start": "2026-03-02", "variants": ["control", "new"], "primary": ["revenue"]}
        ],
    )
    project.build("--exclude", "tag:ab_monitor")
    result = report()
    assert result.exit_code == 0, result.output
    page.goto((project.path / "out" / "experiment-checkout.html").as_uri())
    expect(page.get_by_role("link", name="revenue")).to_be_visible()
    expect(page.locator("#monitor")).to_have_count(0)

    settings = yaml.safe_load((project.path / "dbt_project.yml").read_text())
    project.write("dbt_project.yml", settings | {"models": {"bucketwise": {"monitor": {"+enabled": False}}}})
    result = report()
    assert result.exit_code == 0, result.output
    assert "revenue" in result.output

    project.query("create table no_words as from ab_glossary limit 0")
    kind = "view" if len(project.query("from duckdb_views() where view_name = 'ab_glossary'")) else "table"
    project.query(f"drop {kind} ab_glossary; alter table no_words rename to ab_glossary")
    result = report()
    assert result.exit_code == 1
    assert "ab_glossary, which is empty" in result.output

    project.query("drop view ab_daily; drop view ab_buckets")
    result = report()
    assert result.exit_code == 1
    assert "The report needs ab_daily, ab_buckets." in result.output
