"""Ticks share one read of each table, and take their members from the ledger."""

import pytest

from harness import Project

NAMES = ["one", "two", "three"]
# Each experiment has the users whose id is a multiple of its number. All enter on the first day.
ASSIGNED = f"""
    select user_id, name, if(user_id % 5 < 2, 'control', 'new') as variant, timestamp '2026-03-02 09:00' as "at"
    from range(600) as users (user_id), unnest({NAMES}) with ordinality as tests (name, number)
    where user_id % number = 0"""
ORDERS = """
    select user_id, timestamp '2026-03-02 12:05' + to_days(cast(day as integer)) as "at", user_id % 7 + day as amount
    from range(600) as users (user_id), range(5) as days (day)"""


@pytest.fixture(scope="module")
def ticked(tmp_path_factory):
    """A tick on the fifth day, once the assignments have expired. Returns the project, and the tick's statements."""
    project = Project(tmp_path_factory.mktemp("shared"))
    project.load(assignments=ASSIGNED, orders=ORDERS)
    columns = {"unit": "user", "unit_id": "user_id", "experiment": "name", "variant": "variant", "timestamp": "at"}
    project.set_vars(
        ab_assignments=[{"source": ["raw", "assignments"], **columns}],
        ab_facts=[{"name": "orders", "source": ["raw", "orders"], "timestamp": "at", "units": {"user": "user_id"}}],
    )
    settings = {"start": "2026-03-02", "variants": ["control", "new"], "guardrails": ["revenue"], "monitor": True}
    project.define(
        observations=[{"name": "revenue", "fact": "orders", "value": "amount"}],
        metrics=[{"name": "revenue", "numerator": "revenue"}],
        experiments=[{"name": name} | settings for name in NAMES],
    )
    project.run(ab_now="2026-03-06 06:00")
    project.query("delete from raw.assignments")
    statements = []
    project.listeners.append(lambda event: event.info.name == "SQLQuery" and statements.append(event.data.sql))
    project.run("--select", "tag:ab_monitor", ab_now="2026-03-06 13:00")
    return project, statements


def test_members_outlive_their_assignment_rows(ticked):
    project, _ = ticked
    found = project.query(
        "select experiment, variant, mean from ab_monitor where window_start = '2026-03-06 12:00' order by all"
    )
    expected = project.query(
        f"""select name, variant, avg(amount) from ({ASSIGNED}) join raw.orders using (user_id)
        where orders."at" >= '2026-03-06' group by all order by all"""
    )
    assert len(found) == 6
    assert [*found.itertuples(index=False)] == [pytest.approx(row) for row in expected.itertuples(index=False)]


def test_a_fact_is_read_once_for_all_experiments(ticked):
    _, statements = ticked
    computing = [sql for sql in statements if "recent_facts" in sql]
    assert sum(sql.count('"raw"."orders"') for sql in computing) == 1
