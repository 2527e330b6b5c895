"""Outside UTC, a table that loses a UTC day has rows on every local day."""

import pytest

from runs.shop import Shop, assert_same, march


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/Los_Angeles"])
def test_a_lost_utc_day_keeps_stored_results_and_new_ones_from_freezing(tmp_path, zone):
    shop = Shop(tmp_path)
    shop.set_vars(ab_timezone=zone)
    shop.arrive(16)
    shop.run_on(15)
    assert shop.alarms("finished", "data_gap").empty
    frozen = shop.numbers("finished")

    shop.query("""delete from raw.orders where cast("at" as date) = ?""", march(6).date())
    run = shop.run_on(16, ab_rebuild="all")
    assert_same(shop.numbers("finished"), frozen)
    assert "orders has lost 1 UTC day from 2026-03-06" in run.log

    shop.query("delete from ab_stored_experiments")
    shop.run_on(16)
    [alarm] = shop.alarms("finished", "data_gap").itertuples()
    assert alarm.status != "ok"
    assert shop.status("finished") == "ended"
    assert "1 day (2026-03-06 UTC)" in alarm.detail
