"""A final result is never lost, and changes only when someone asks."""

import pandas as pd

from runs.shop import analysed_again, assert_same, editable_definitions, march, stored_results


def decision(shop):
    return shop.table("ab_experiments", experiment="finished").decision.item()


def revisions(shop):
    rows = shop.table("ab_revisions", experiment="finished")
    return list(zip(rows.revision, rows.decision, rows.is_final, strict=True))


def test_a_decision_stands_until_a_rebuild_and_is_on_record_afterwards(shop):
    lists, entries = editable_definitions()
    finished = entries["experiments", "finished"]
    shop.query("update raw.orders set amount = 2 * amount where user_id % 2 = 1")
    shop.run_on(16, ab_rebuild=["finished"])
    shipped, before = shop.numbers("finished"), revisions(shop)
    assert before[-1] == (3, "ship", True)

    # Its primary metric is redefined, and a slice is added, between the same two runs.
    entries["metrics", "revenue"]["numerator"] = "clicks"
    finished["dimensions"] = ["platform"]
    finished["secondary"].append("clicks")
    shop.define(**lists)
    assert "the edit to 'finished' waits for ab_rebuild" in shop.run_on(16).log
    assert "waits for ab_rebuild" in shop.alarms("finished", "stale_definition").detail.item()
    assert (decision(shop), revisions(shop)) == ("ship", before)
    assert_same(shop.numbers("finished"), shipped)

    shop.run_on(16, ab_rebuild=["finished"])
    assert revisions(shop) == [*before, (4, "inconclusive", True)]
    assert shop.table("ab_revisions", experiment="finished", revision=4).change.item() == (
        "It was computed again. Its plan changed: `primary`. The decision changed from ship to inconclusive. It froze."
    )

    # Revision 1 was not final. That blocks this experiment alone, and this run tidies what the last superseded.
    finished["revision"] = 1
    shop.define(**lists)
    run = shop.dbt("run", ab_now=march(17))
    assert run.statuses["ab_problems"] == "error"
    assert "`revision` is 1, which is not one of its final revisions (2, 3, 4)" in run.log
    assert (decision(shop), len(shop.alarms("finished", "blocked"))) == ("inconclusive", 1)
    assert shop.table("ab_experiments", experiment="live").as_of_date.item().day == 16

    finished["revision"] = 3
    shop.define(**lists)
    assert "'finished' shows revision 3" in shop.run_on(17, ab_rebuild="all").log
    assert decision(shop) == "ship"
    assert_same(shop.numbers("finished"), shipped)
    # The three finals, and the last two computations of `live`.
    for table in "ab_pieces", "ab_stored_statistics", "ab_stored_health", "ab_manifests":
        assert shop.table(table).computation_id.nunique() == 5, table
    assert set(shop.table("ab_bucket_sums").computation_id) <= set(shop.table("ab_pieces").written_by)


def test_a_revision_for_each_change_and_none_for_a_quiet_day(shop):
    assert revisions(shop) == [(1, "inconclusive", False), (2, "inconclusive", True)]
    assert list(shop.table("ab_revisions", experiment="finished").change) == ["First results.", "It froze."]
    assert list(shop.table("ab_revisions", experiment="live").as_of_date.dt.day) == [9]


def test_ab_only_in_a_used_schema_and_in_a_fresh_one(shop, history):
    live = shop.numbers("live")
    log = shop.run_on(16, ab_only=["finished"]).log
    assert "1 left out by ab_only" in log
    assert "no earlier results" not in log
    assert_same(shop.numbers("live"), live)

    shop.database.unlink()
    shop.arrive(16)
    assert "found no earlier results in the schema main" in shop.run_on(16, ab_only=["finished"]).log
    assert set(shop.table("ab_results").experiment) == {"finished"}
    assert "ab_only" in shop.table("ab_experiments", experiment="live").reason.item()
    assert_same(shop.numbers("finished"), history.frozen)


def test_frozen_sums_are_analysed_again_from_stored_tables_alone(shop):
    for table in "ab_plan", "ab_metrics", "ab_cells", "ab_units", "ab_segments", "ab_slices", "ab_statistics":
        shop.query(f"drop table {table}")
    shop.query("drop view ab_fact_rows; drop schema raw cascade")
    stored = stored_results(shop, "finished")
    assert set(stored.dimension_value) == {"all", "ios", "web"}
    pd.testing.assert_frame_equal(analysed_again(shop, "finished")[stored.columns], stored, rtol=1e-9)


def test_a_missing_column_is_added_and_rows_go_in_by_name(shop, history):
    """The table is as a release without `mde` would have left it, so that column comes last."""
    shop.query("alter table ab_stored_statistics drop column mde")
    shop.run_on(16)
    live = history.days[16].seen["ab_results"].query("experiment == 'live'").reset_index(drop=True)
    assert_same(shop.numbers("live"), {"ab_results": live})
    assert shop.table("ab_results", experiment="finished").mde.isna().all()
