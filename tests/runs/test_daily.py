"""The runs of a month on which an experiment's status changes."""

import pytest

from runs.shop import ARMS, Shop, assert_same, editable_definitions, march

DAYS, METRIC_ADDED, LAST_DAY = [3, 9, 11, 12, 19, 20, 21, 31], 19, 31
STALL_BEGINS, STALL_ENDS = march(15).replace(hour=0), march(20)


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    """The shop after its runs, and the status of each experiment by day. The loader of clicks stalls."""
    shop = Shop(tmp_path_factory.mktemp("daily"))
    clicks = shop.rows["clicks"]
    clicks.loc[clicks.loaded.between(STALL_BEGINS, STALL_ENDS), "loaded"] = STALL_ENDS
    lists, entries = editable_definitions()
    stalled = {"name": "stalled", "start": "2026-03-09", "end": "2026-03-15", "variants": ARMS, "primary": ["clicks"]}
    lists["experiments"].append(stalled)
    shop.define(**lists)
    diary = {}
    for day in DAYS:
        if day == METRIC_ADDED:
            lists["metrics"].insert(0, {"name": "loyal", "numerator": {"sum": "orders", "at_least": 3}})
            entries["experiments", "live"]["secondary"] = ["loyal"]
            shop.define(**lists)
        shop.arrive(day)
        shop.run_on(day)
        diary[day] = shop.table("ab_experiments").set_index("experiment")
    return shop, diary


def days_when(diary, experiment, column, value):
    return [day for day, rows in diary.items() if rows.loc[experiment, column] == value]


def test_many_runs_give_what_one_run_gives(month):
    shop, _ = month
    after_many = shop.seen()
    shop.database.unlink()
    shop.arrive(LAST_DAY)
    shop.run_on(LAST_DAY)
    assert_same(after_many, shop.seen())
    assert shop.table("ab_health", experiment="live", check_name="multiple_variants", is_latest=True).value.item() == 1


def test_an_experiment_freezes_once_late_rows_are_in(month):
    _, diary = month
    assert days_when(diary, "live", "status", "scheduled") == [3]
    assert days_when(diary, "finished", "status", "ended") == [9, 11]
    assert days_when(diary, "finished", "status", "frozen") == [day for day in diary if day >= 12]
    assert diary[LAST_DAY].computed_at["finished"] == diary[12].computed_at["finished"]


def test_a_stalled_loader_delays_freezing(month):
    _, diary = month
    assert min(days_when(diary, "stalled", "status", "frozen")) == 21
    assert {19, 20} <= set(days_when(diary, "stalled", "decision", "invalid"))
    assert diary[21].health["stalled"] != "fail"
