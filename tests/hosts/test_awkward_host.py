"""A host project that names, sets and overrides all that it may."""

import shutil

import pytest
import yaml
from click.testing import CliRunner

from bucketwise.cli import main
from harness import PACKAGE, Project
from hosts.shop import ASSIGNED, ASSIGNMENTS, NOW, ORDERS, edit_profile, experiment, fact, means, spending

FACTS = ["over_parquet", "located", "in_csv", "written_out"]
MACROS = """
{% macro ref() %}{{ return(builtins.ref(*varargs, **kwargs).include(database=false)) }}{% endmacro %}
{% macro default__hash32(sql) %}0{% endmacro %}
{% macro duckdb__hash32(sql) %}0{% endmacro %}
{% macro duckdb__text(value) %}'mine'{% endmacro %}
{% macro plan() %}{{ return(none) }}{% endmacro %}
{% macro column(name) %}nonsense{% endmacro %}
"""
UNIT_TEST = {
    "name": "serves_a_variant",
    "model": "served",
    "given": [],
    "expect": {"rows": [{"variant": "control"}]},
}
RIGHT = {("checkout", name): (10, 12) for name in FACTS}


def command(project, *arguments):
    places = [f"--project-dir={project.path}", f"--profiles-dir={project.path}"]
    return CliRunner().invoke(main, [*arguments, *places], catch_exceptions=False)


def define(project, extra_observation=None):
    lists = spending(*FACTS)
    lists["metrics"][0]["numerator"] = {"sum": [FACTS[0], *filter(None, [extra_observation])]}
    checkout = experiment("checkout", FACTS[0], secondary=FACTS[1:], guardrails=[FACTS[1]], monitor=True, assign={})
    project.define(**lists, experiments=[checkout])


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("host"))
    parquet, csv = project.path / "orders.parquet", project.path / "orders.csv"
    project.load(assigned=ASSIGNED.format(["checkout"]), orders=ORDERS)
    project.query(f"copy raw.orders to '{parquet}'; copy raw.orders to '{csv}'")
    files = [("located", parquet), ("in_csv", csv)]
    tables = [{"name": name, "config": {"meta": {"external_location": str(file)}}} for name, file in files]
    project.write("models/files.yml", {"sources": [{"name": "files", "tables": tables}]})
    project.write("models/over_parquet.sql", f"select * from '{parquet}'")
    project.write(
        "models/written_out.sql",
        f"{{{{ config(materialized='external', location='{project.path}/out.parquet') }}}} select * from raw.orders",
    )
    project.write("models/served.sql", "select {{ bucketwise.assign('checkout', '7') }} as variant")
    for name in ["ab_metrics", "ab_experiments", "ab_plan", "ab_results", "ab_glossary"]:
        project.write(f"models/{name}.sql", "select 'the host' as owned_by")
    project.write("macros/overrides.sql", MACROS)
    project.write("seeds/prices.csv", "item;price\npen;2\n")
    project.settings = {
        "seeds": {"+delimiter": ";"},
        "data_tests": {"+store_failures": True},
        "models": {"+persist_docs": {"relation": True}, "+post-hook": "select 1", "bucketwise": {"+schema": "ab"}},
    }
    facts = [fact(name, model=name) for name in ("over_parquet", "written_out")]
    facts += [fact(name, source=["files", name]) for name in ("located", "in_csv")]
    project.set_vars(ab_assignments=[{"source": ["raw", "assigned"], **ASSIGNMENTS}], ab_facts=facts, ab_now=NOW)
    edit_profile(project, ci={"schema": "ci"})
    define(project)
    project.build("--write-json")
    shutil.copytree(project.path / "target", project.path / "production")
    return project


def test_results_from_files_of_every_kind(host):
    assert means(host, "main_ab.ab_results") == RIGHT
    assert len(host.table("main_ab.ab_monitor"))
    assert host.query("select distinct bucket from main_ab.ab_buckets where units > 0").size > 100
    assert host.table("ab_metrics").owned_by.item() == "the host"


def test_the_commands_read_the_packages_tables(host, tmp_path):
    assert command(host, "report", "--out", str(tmp_path)).exit_code == 0
    assert "checkout" in (tmp_path / "index.html").read_text()
    assert command(host, "notify", "--dry-run").exit_code == 0
    assert command(host, "check").exit_code == 0


def test_a_clone_builds_and_leaves_production_alone(host):
    def production():
        tables = host.query("from duckdb_tables() where schema_name = 'main_ab'").table_name
        return {name: host.table(f"main_ab.{name}").to_csv() for name in tables}

    before, in_ci = production(), ["--target", "ci", "--state", str(host.path / "production")]
    host.reparse(*in_ci[:2])
    cloned = host.dbt("clone", *in_ci)
    assert cloned.success, cloned.log
    host.build(*in_ci, "--defer", "--select", "package:bucketwise", ab_now="2026-03-07")
    host.reparse()

    assert means(host, "ci_ab.ab_results") == RIGHT
    assert host.table("ci_ab.ab_experiments").as_of_date.item().day == 6
    assert production() == before


def test_a_unit_test_of_assign_is_told_what_to_do(host):
    host.write("models/unit_tests.yml", {"unit_tests": [UNIT_TEST]})
    log = host.dbt("test", "--select", "test_type:unit").log
    advice = yaml.safe_load(log.split("in its place: ")[1].splitlines()[0])
    host.write("models/unit_tests.yml", {"unit_tests": [UNIT_TEST | advice]})
    run = host.dbt("test", "--select", "test_type:unit")
    host.remove("models/unit_tests.yml")
    assert run.statuses == {"serves_a_variant": "pass"}


def test_the_pull_request_example_fails_on_a_changed_definition(host):
    steps = yaml.safe_load((PACKAGE / "examples/ci/pull-request.yml").read_text())["jobs"]["check"]["steps"]
    program, *arguments = steps[-1]["run"].split()
    define(host, extra_observation="tips")
    result = command(host, *arguments)
    define(host)
    assert (program, result.exit_code) == ("bucketwise", 1)
    assert "unknown observation 'tips'" in result.output
