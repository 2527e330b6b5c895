"""The type of a column changes no result."""

import pytest

from harness import Project

# Users 1 to 4 are assigned at 09:00 UTC. Each spends 1 a second before that and 10 at that instant.
IDS = {
    "integer": "n",
    "text": "n::varchar",
    "float": "n::double",
    "decimal": "n::decimal(38, 0)",
    "decimal_with_places": "n::decimal(20, 2)",
    "huge": "n::hugeint",
}
TIMES = {
    "unzoned": "t",
    "zoned": "t::timestamptz",
    "seconds": "t::timestamp_s",
    "nanoseconds": "t::timestamp_ns",
    "iso_text": "strftime(t, '%Y-%m-%d %H:%M:%S.%f')",
    "iso_text_in_utc": "strftime(t, '%Y-%m-%dT%H:%M:%SZ')",
    "iso_text_with_offset": "strftime(t + interval 330 minute, '%Y-%m-%dT%H:%M:%S+05:30')",
}
FACTS = {
    **{f"{name}_id": (sql, "t") for name, sql in IDS.items()},
    **{f"{name}_time": ("n", sql) for name, sql in TIMES.items()},
}
USERS = "(select 1000000000000000 + range as n, range % 2 = 0 as is_treated from range(1, 5))"
SPENDING = "(values (timestamp '2026-03-02 08:59:59', 1), (timestamp '2026-03-02 09:00:00', 10)) spending(t, amount)"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("types"), connection_zone="Asia/Tokyo")
    project.load(
        assigned=f"select n, is_treated, '2026-03-02T04:00:00-05:00' as t from {USERS}",
        **{
            name: f"select {unit_id} as id, {time} as time, amount from {USERS}, {SPENDING}"
            for name, (unit_id, time) in FACTS.items()
        },
    )
    columns = {"unit_id": "n", "experiment": "'types'", "variant": "is_treated", "timestamp": "t"}
    project.set_vars(
        ab_assignments=[{"source": ["raw", "assigned"], "unit": "user", **columns}],
        ab_facts=[
            {"name": name, "source": ["raw", name], "timestamp": "time", "units": {"user": "id"}} for name in FACTS
        ],
    )
    project.define(
        observations=[{"name": name, "fact": name, "value": "amount"} for name in FACTS],
        metrics=[{"name": name, "numerator": name} for name in FACTS],
        experiments=[{"name": "types", "start": "2026-03-02", "variants": ["false", "true"], "primary": list(FACTS)}],
    )
    project.run(ab_now="2026-03-03")
    return project


@pytest.mark.parametrize("fact", FACTS)
def test_ids_and_times_of_any_type_match(project, fact):
    row = project.table("ab_results", metric=fact)
    assert row[["control_units", "units", "control_mean", "mean"]].values.tolist() == [[2, 2, 10, 10]]


def test_an_ambiguous_time_is_refused(project):
    project.load(iso_text_time="select 1 as id, '03/04/2026 09:00' as time, 1 as amount")
    run = project.dbt("run", ab_now="2026-03-03")
    assert not run.success
    assert "iso_text_time" in run.log
    assert "03/04/2026 09:00" in run.log
