"""Stored results are not replaced by results from fewer rows, and a correction is not taken for a loss."""

import copy

import pytest

from runs.shop import assert_same, editable_definitions

OLD = "\"at\" < '2026-03-07'"
BOTS = "delete from raw.orders where user_id % 4 = 0"


@pytest.fixture
def shop(shop):
    written = copy.deepcopy(shop.vars)
    yield shop
    if shop.vars != written:
        shop.vars = written
        shop.set_vars()


def edit_orders(shop, **settings):
    shop.vars["ab_facts"][0].update(settings)
    shop.set_vars()


def total_revenue(shop, experiment):
    return shop.table("ab_results", experiment=experiment, metric="revenue", dimension="all").numerator.max()


def test_a_new_filter_and_a_new_metric_after_expiry(shop, history):
    shop.expire("orders", before_day=7)
    edit_orders(shop, where="user_id <> 17")
    lists, entries = editable_definitions()
    entries["experiments", "finished"]["secondary"].append("clicks")
    shop.define(**lists)
    assert "orders has lost" in shop.run_on(16, ab_rebuild="all").log
    assert_same(shop.numbers("finished"), history.frozen)


def test_a_new_zone_after_all_rows_have_expired(shop, history):
    for table in "orders", "assignments":
        shop.expire(table, before_day=40)
    shop.set_vars(ab_timezone="Europe/Berlin")
    shop.run_on(16, ab_rebuild="all")
    assert_same(shop.numbers("finished"), history.frozen)


def test_a_renamed_fact_after_expiry(shop, history):
    shop.expire("orders", before_day=7)
    edit_orders(shop, name="sales")
    lists, _ = editable_definitions()
    for observation in lists["observations"][:2]:
        observation["fact"] = "sales"
    shop.define(**lists)
    shop.run_on(16, ab_rebuild="all")
    assert_same(shop.numbers("finished"), history.frozen)


@pytest.mark.parametrize("purged", [f"{OLD} and user_id % 100 > 0", f"{OLD} and user_id % 5 < 2", "user_id % 10 > 0"])
def test_a_purge_that_leaves_some_rows(shop, history, purged):
    """One that spares the newest rows is expiry, which a running experiment outlives."""
    live = history.live if OLD in purged else shop.numbers("live")
    shop.query(f"delete from raw.orders where {purged}")
    assert "orders has lost" in shop.run_on(16, ab_rebuild="all").log
    assert_same(shop.numbers("finished"), history.frozen)
    assert_same(shop.numbers("live"), live)


def test_a_new_filter_and_zone_on_whole_tables_are_computed(shop):
    before = total_revenue(shop, "finished")
    edit_orders(shop, where="user_id % 10 < 3")
    shop.set_vars(ab_timezone="America/Los_Angeles")
    assert "computed 2 of 2" in shop.run_on(16, ab_rebuild="all").log
    assert total_revenue(shop, "finished") < before / 2


def test_removing_duplicates_and_bots_is_a_correction(shop):
    shop.query("insert into raw.orders select orders.* from raw.orders, range(2)")
    shop.run_on(16)
    for correction in ["create or replace table raw.orders as select distinct * from raw.orders", BOTS]:
        shop.query(correction)
        assert "computed 1 of 2" in shop.run_on(16).log
