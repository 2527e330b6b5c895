"""Rows as people really load them give the clean result, or a message that names the cause."""

import pytest

from harness import Project

UUID = "cast(cast(md5(n::varchar) as uuid) as varchar)"
# 400 users enter at 10:00 in New York, and spend 10 or 12 that day. Three in four spend 4 the next.
USERS = f"(select n, {UUID} as id, n % 2 as arm, date '2026-03-02' + (n // 8 % 3)::int as day from range(400) t(n))"
SPENDING = f"""(
    select n, id, arm, day, 10 + 2 * arm as amount from {USERS}
    union all select n, id, arm, day + 1, 4 from {USERS} where n // 2 % 4 > 0
)"""
NOON = "day + interval 17 hour"
CLEAN = {
    "dates": ("id", "day"),
    "midnights": ("id", "day::timestamp"),
    "midnights_in_utc": ("id", "day::timestamptz"),
    "local_midnights": ("id", "(day + interval 5 hour)::timestamptz"),
    "midnights_as_text": ("id", "day || ' 00:00:00'"),
    "upper_case": ("upper(id)", NOON),
    "some_upper_case": ("if(arm = 0 and n % 5 = 0, upper(id), id)", NOON),
    "typed_uuids": ("id::uuid", NOON),
    "padded": ("' ' || id || '  '", NOON),
}
OTHERS = {
    "blanks": f"""
        select id, {NOON} as time, amount, '' as session from {SPENDING}
        union all select id, {NOON}, 0, 'only' from {USERS}
        union all select ['', ' '][n % 2 + 1], {NOON}, 10, 'theirs' from {USERS}""",
    "infinite": f"select id, {NOON} as time, if(n = 9, 'inf'::double, amount) as amount from {SPENDING}",
    "infinite_before": f"""
        select id, {NOON} as time, amount from {SPENDING}
        union all select id, {NOON} - interval 5 day, if(n = 9, 'inf'::double, n % 7) from {USERS}""",
    "other_ids": f"select if(n < 4, id, 'user-' || id) as id, {NOON} as time, amount from {SPENDING}",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("dirty"), connection_zone="Asia/Tokyo")
    facts = {name: f"select {id} as id, {time} as time, amount from {SPENDING}" for name, (id, time) in CLEAN.items()}
    facts |= OTHERS
    project.load(
        assigned=f"""
            select id, arm, day + interval 15 hour as time from {USERS}
            union all values ('', 1, timestamp '2026-03-02 15:00'), (' ', 1, timestamp '2026-03-02 15:00')""",
        **facts,
    )
    columns = {"unit_id": "id", "experiment": "'all'", "variant": "arm", "timestamp": "time"}
    project.set_vars(
        ab_timezone="America/New_York",
        ab_assignments=[{"source": ["raw", "assigned"], "unit": "user", **columns}],
        ab_facts=[{"name": n, "source": ["raw", n], "timestamp": "time", "units": {"user": "id"}} for n in facts],
    )
    block = {"key": "all", "start": "2026-03-02", "variants": [0, 1]}
    project.define(
        observations=[
            *({"name": name, "fact": name, "value": "amount"} for name in facts),
            {"name": "visits", "fact": "blanks"},
        ],
        metrics=[
            *({"name": name, "numerator": name} for name in facts),
            {"name": "sessions", "numerator": {"sum": "visits", "groupby": "session"}},
            {"name": "nearly_all_along", "numerator": {"sum": "padded", "window": "95h"}},
        ],
        experiments=[
            {**block, "name": "clean", "secondary": [*CLEAN, "blanks", "sessions", "infinite_before"]},
            *({**block, "name": name, "primary": name} for name in ["infinite", "other_ids"]),
            {**block, "name": "never_closed", "primary": "nearly_all_along", "end": "2026-03-05"},
        ],
    )
    project.run(ab_now="2026-03-06")
    return project


@pytest.mark.parametrize("metric", [*CLEAN, "blanks", "infinite_before"])
def test_the_clean_result(project, metric):
    row = project.table("ab_results", metric=metric, is_latest=True)
    assert row[["control_units", "units", "control_mean", "mean"]].values.tolist() == [[200, 200, 13, 15]]
    assert row.p_value.item() < 1e-6


def test_a_blank_session_is_none(project):
    assert project.table("ab_results", metric="sessions", is_latest=True)["mean"].item() == 1


@pytest.mark.parametrize(
    ("experiment", "decision", "cause"),
    [
        ("infinite", "invalid", "from 2026-03-03 on, because a value of infinite is infinite"),
        ("other_ids", "keep_running", "Only 6 of the 700 rows of other_ids count toward other_ids, for 400 units"),
        ("never_closed", "invalid", "Set `enrol_until`"),
    ],
)
def test_the_reason_names_the_cause(project, experiment, decision, cause):
    [row] = project.table("ab_experiments", experiment=experiment).itertuples()
    assert row.decision == decision
    assert cause in row.reason
