"""Definitions in real files, as dbt parses them."""

import json

import pytest

from definitions.shop import SHOP, Shop, moment, split

RANKING = """
exposures:
  - name: ranking
    type: analysis
    description: Ranks by distance
    url: https://example.com/ranking
    owner: {name: Search, email: search@example.com}
    config:
      meta:
        ab:
          experiments:
            - name: ranking
              start: 2026-03-02 10:00:00 +01:00
              end: 2026-03-15
              variants: [0, 1]
              primary: net
models:
  - name: sellers
    description: Lower fees
    config:
      meta:
        metrics: {total: {type: sum}}   # another tool's
        ab:
          experiments:
            - {name: fees, unit: seller, start: 2026-03-02T10:00:00, variants: [old, new], primary: subject}
"""

MISPLACED = """
exposures:
  - name: no_ab
    type: analysis
    owner: {name: Search}
    config: {meta: {metrics: [{name: lost, numerator: searches}]}}
  - name: upper_case
    type: analysis
    owner: {name: Search}
    config: {meta: {AB: {observations: [{name: lost, fact: events}]}}}
  - name: twin
    type: analysis
    owner: {name: Search}
    config: {meta: {ab: {metrics: [{name: subject, numerator: searches}]}}}
models:
  - name: fleeting
    config: {ab: {metrics: []}}
sources:
  - name: other
    tables: [{name: clicks, config: {meta: {ab: {metrics: []}}}}]
"""


@pytest.fixture
def files(tmp_path):
    project = Shop(tmp_path)
    lists, variables = split(SHOP)
    project.set_vars(**variables)
    project.define(observations=lists["observations"], metrics=lists["metrics"])
    return project


def resolved(project):
    run = project.dbt("run-operation", "resolve_project")
    assert run.success, run.log
    return json.loads(next(line for line in run.log.splitlines() if line.startswith("{")))


def test_exposures_and_models_hold_definitions(files):
    files.write("models/ranking.yml", RANKING.replace("\n", "\r\n"))
    first = resolved(files)
    assert first["problems"] == []
    ranking, fees = first["experiments"]["ranking"], first["experiments"]["fees"]
    assert (ranking["start"], ranking["end"]) == (moment("2026-03-02 09:00"), moment("2026-03-16"))
    assert (ranking["owner"], ranking["owner_email"]) == ("Search", "search@example.com")
    assert (ranking["description"], ranking["url"]) == ("Ranks by distance", "https://example.com/ranking")
    assert (fees["description"], fees["file"], fees["owner"]) == ("Lower fees", "models/ranking.yml", None)
    assert [table["name"] for table in first["assignments"]] == ["assignments", "sellers"]

    # The second parse is partial, and gives YAML's dates as text.
    files.write("models/unrelated.sql", "select 1 as one")
    assert resolved(files) == first


def test_one_message_lists_every_problem_by_file(files):
    files.write("models/misplaced.yml", MISPLACED)
    files.set_vars(ab_time_zone="Europe/Berlin", ab_test_schema="the project's own")
    run = files.dbt("run-operation", "check_project", ab_rebiuld="all")
    assert not run.success
    in_project, in_file = run.log.split("bucketwise found 7 problems")[1].split("models/misplaced.yml\n")[:2]
    assert "dbt_project.yml" in in_project
    assert "unknown var 'ab_time_zone'. Did you mean 'ab_timezone'?" in in_project
    assert "unknown var 'ab_rebiuld'. Did you mean 'ab_rebuild'?" in in_project
    assert "exposure 'no_ab': `meta.metrics` is not read" in in_file
    assert "exposure 'upper_case': `meta.AB` is not read" in in_file
    assert "model 'fleeting': `config.ab` is not read" in in_file
    assert "source 'clicks': `meta.ab` is not read" in in_file
    assert "metric 'subject': it is also defined in models/definitions.yml" in in_file


def test_tables_come_first_in_the_dag(files):
    files.write("models/reader.sql", "{% do bucketwise.table_relations() %} select 1 as one")
    files.set_vars(ab_facts=[*SHOP["ab_facts"], "junk", {"source": "raw.events"}, {"model": ["sellers"]}])
    files.call("resolve_project")
    sources = {f"source.shop.raw.{name}" for name in ["assignments", "events", "orders", "survey"]}
    assert set(files.parsed.nodes["model.shop.reader"].depends_on.nodes) == {"model.shop.sellers", *sources}
