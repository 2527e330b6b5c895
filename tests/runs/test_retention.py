"""An experiment that runs for twice as long as its tables keep their rows."""

from datetime import date, timedelta

import pytest

START, DAYS, RETENTION, TURNS_AFTER = date(2026, 3, 2), 60, 30, 16
# Each user spends about 10 a day. The variant spends 30% more at first, and then 40% less.
SPENDING = f"""
    select
        user_id, day, timestamp '{START} 12:00' + to_days(cast(day as integer)) as "at",
        (5 + hash(user_id, day) % 11)
        * case when user_id % 2 = 0 or day < 0 then 1 when day < {TURNS_AFTER} then 1.3 else 0.6 end as amount
    from range(600) as users (user_id), range(-14, {DAYS}) as days (day)"""
ASSIGNED = f"""
    select user_id, day, "at" - interval 1 hour as "at", if(user_id % 2 = 0, 'control', 'new') as arm
    from ({SPENDING}) where day >= 0 and (day = 0 or hash(user_id, day) % 20 = 0)"""


def test_an_effect_that_turns_after_the_first_rows_expire(project):
    table = {"timestamp": "at"}
    assignments = {"source": ["raw", "assigned"], "unit": "user", "unit_id": "user_id", "variant": "arm"}
    project.set_vars(
        ab_assignments=[table | assignments | {"experiment": "'discount'"}],
        ab_facts=[table | {"name": "orders", "source": ["raw", "orders"], "units": {"user": "user_id"}}],
    )
    dates = {"start": START, "end": START + timedelta(DAYS - 1)}
    project.define(
        observations=[{"name": "revenue", "fact": "orders", "value": "amount"}],
        metrics=[{"name": "revenue", "numerator": "revenue"}],
        experiments=[{"name": "discount", "variants": ["control", "new"], "primary": ["revenue"]} | dates],
    )
    decisions = {}
    for today in 16, 40, 63:
        kept = f"day between {today - RETENTION} and {today - 1}"
        project.load(orders=f"from ({SPENDING}) where {kept}", assigned=f"from ({ASSIGNED}) where {kept}")
        project.run(ab_now=f"{START + timedelta(today)} 06:00")
        decisions[today] = project.table("ab_experiments").decision.item()

    assert (decisions[16], decisions[63]) == ("ship", "do_not_ship")
    assert project.table("ab_experiments").status.item() == "frozen"
    means = project.query(
        f"select sum(amount) / 300 as mean from ({SPENDING}) where day >= 0 group by user_id % 2 order by user_id % 2"
    )
    [result] = project.table("ab_results", is_latest=True).itertuples()
    assert [result.control_mean, result.mean] == pytest.approx(list(means["mean"]))
    assert result.lift == pytest.approx((16 * 0.3 - 44 * 0.4) / 60, abs=0.01)
