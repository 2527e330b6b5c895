"""What a run reads, what it keeps of units, and for how long."""

import copy

import pytest

from bucketwise.report.relations import narrowed_views
from bucketwise.report.tables import VIEWS_OF_A_BATCH
from bucketwise.warehouse import Warehouse
from runs.shop import assert_same, editable_definitions, march

DOUBLED = """update raw.orders set amount = 2 * amount where cast("at" as date) = '2026-03-{:02}'"""
IN_THE_OTHER_ARM = """timestamp '2026-03-15 12:00' as "at", 17 as user_id, 'live' as test, 'control' as arm"""


@pytest.fixture
def shop(shop):
    written = copy.deepcopy(shop.vars)
    yield shop
    if shop.vars != written:
        shop.vars = written
        shop.set_vars()


def orders(shop, metric="orders"):
    """The total of the running experiment, on its latest day."""
    rows = shop.table("ab_results", experiment="live", metric=metric, dimension="all", is_latest=True)
    return rows.numerator.item() + rows.control_numerator.item()


def counted(shop, column, last_day, where="true"):
    """The same, from the shop's rows as they were loaded."""
    tables = {name: rows[rows.loaded < march(16)] for name, rows in shop.rows.items()}
    assigned = tables["assignments"].query("test == 'live' and at >= '2026-03-04'")
    rows = tables["orders"].join(assigned.groupby("user_id")["at"].min().rename("entry"), on="user_id")
    rows = rows[(rows["at"] >= rows.entry) & (rows["at"] < march(last_day + 1).replace(hour=0))].assign(one=1)
    return rows.query(where.replace("true", "one == 1"))[column].sum()


def test_the_log_says_what_was_read_and_why(shop):
    shop.query(DOUBLED.format(9))
    shop.expire("orders", before_day=3)
    log = shop.run_on(16).log
    assert "assignments: read 2026-03-15 (new)." in log
    assert (
        "orders: read 2026-03-15 (new); read 2026-03-09 (changed); "
        "kept its own copy of 2026-03-01 to 2026-03-02 (expired)."
    ) in log

    published = shop.table("ab_stored_experiments")
    log = shop.run_on(16).log
    assert "assignments: nothing has changed." in log
    assert "computed 0 of 2" in log
    assert shop.table("ab_stored_experiments").equals(published)


def test_days_that_are_read_for_an_edit_are_not_called_changed(shop):
    shop.run_on(16)
    lists, entries = editable_definitions()
    lists["observations"].append({"name": "early_orders", "fact": "orders", "where": "loaded < '2026-03-10'"})
    lists["metrics"].append({"name": "early_orders", "numerator": "early_orders", "sets": ["shop"]})
    entries["experiments", "live"]["dimensions"] = []
    lists["experiments"].append(entries["experiments", "live"] | {"name": "stalled"})
    shop.define(**lists)
    log = shop.run_on(16).log
    assert "orders: read 2026-03-01 to 2026-03-15 (for other metrics or dimensions)." in log
    assert "assignments: read 2026-03-04 to 2026-03-15 (for other metrics or dimensions)." in log


def test_append_only_looks_at_open_days_alone(shop):
    lists, entries = editable_definitions()
    lists["metrics"].append({"name": "spent", "numerator": "revenue"})
    entries["experiments", "live"]["secondary"] = ["spent"]
    shop.define(**lists)
    shop.vars["ab_facts"][0]["append_only"] = True
    shop.set_vars()
    shop.run_on(15)

    for day in 9, 12:
        shop.query(DOUBLED.format(day))
    assert "orders: read 2026-03-15 (new); read 2026-03-12 (changed)." in shop.run_on(16).log
    on_the_12th = counted(shop, "amount", 12, "at >= '2026-03-12'")
    assert orders(shop, "spent") == counted(shop, "amount", 15) + on_the_12th

    assert "read 2026-03-09 (changed)" in shop.run_on(16, ab_rebuild=["live"]).log
    on_the_9th = counted(shop, "amount", 9, "at >= '2026-03-09'")
    assert orders(shop, "spent") == counted(shop, "amount", 15) + on_the_12th + on_the_9th


def test_an_erased_unit_is_gone_from_expired_days_too(shop):
    for table in "orders", "assignments":
        shop.expire(table, before_day=7)
    shop.run_on(16)
    assert orders(shop) == counted(shop, "one", 15)

    refused = shop.dbt("run-operation", "bucketwise.erase", "--args", "{unit: shopper, id: 17}")
    assert not refused.success
    assert "Name one of: user." in refused.log

    for table in "orders", "assignments":
        shop.query(f"delete from raw.{table} where user_id = 17")
    assert shop.dbt("run-operation", "bucketwise.erase", "--args", "{unit: User, id: ' 17'}").success
    assert shop.query("from ab_ledger where integer_0 = 17").empty
    assert shop.table("ab_units", unit_id=17).empty
    shop.run_on(16)
    assert orders(shop) == counted(shop, "one", 15, "user_id != 17") < counted(shop, "one", 15)


def test_erasing_a_unit_in_two_variants_takes_its_hash_too(shop):
    shop.query(f"insert into raw.assignments by name select {IN_THE_OTHER_ARM}")
    shop.run_on(16)
    assert len(shop.table("ab_fingerprints", subject="left out")) == 1
    assert shop.dbt("run-operation", "bucketwise.erase", "--args", "{unit: user, id: 17}").success
    assert shop.table("ab_fingerprints", subject="left out").empty


def test_no_unit_id_is_kept_once_all_have_frozen(shop):
    lists, entries = editable_definitions()
    entries["experiments", "live"]["end"] = "2026-03-12"
    shop.define(**lists)
    shop.run_on(16)
    assert shop.status("live") == "frozen"
    frozen = shop.numbers("live")
    shop.run_on(17)
    for table in "ab_ledger", "ab_units", "ab_fingerprints":
        assert shop.table(table).empty, table
    assert_same(shop.numbers("live"), frozen)


def test_a_metric_added_after_expiry_says_from_when_it_counts(shop):
    shop.expire("orders", before_day=7)
    lists, entries = editable_definitions()
    lists["observations"].append({"name": "large_orders", "fact": "orders", "where": "amount > 50"})
    lists["metrics"].append({"name": "large_orders", "numerator": "large_orders"})
    entries["experiments", "live"]["secondary"] = ["large_orders"]
    shop.define(**lists)
    shop.run_on(16)
    [alarm] = shop.alarms("live", "expired_days").itertuples()
    assert (alarm.subject, alarm.status) == ("large_orders", "warn")
    assert "counts only from 2026-03-07" in alarm.detail
    assert orders(shop, "large_orders") == counted(shop, "one", 15, "amount > 50 and at >= '2026-03-07'")
    assert orders(shop) == counted(shop, "one", 15)

    shop.arrive(16)
    shop.run_on(16)
    assert shop.alarms("live", "expired_days").empty
    assert orders(shop, "large_orders") == counted(shop, "one", 15, "amount > 50")


@pytest.mark.parametrize("table", ["ab_ledger", "ab_columns", "ab_ledger_days", "ab_fingerprints"])
def test_a_dropped_table_is_made_again(shop, history, table):
    shop.query(f"drop table {table}")
    shop.run_on(16)
    assert_same(shop.seen(), history.days[16].seen)


def test_the_report_reads_one_experiment_with_all_that_it_carries(shop):
    shop.run_on(16)
    warehouse = Warehouse("--project-dir", str(shop.path), "--profiles-dir", str(shop.path))
    computations = warehouse.fetch(warehouse.render("{{ bucketwise.computations_by_experiment() }}")).to_pandas()
    ids = computations.query("experiment == 'live'").computation_id.tolist()
    for name, narrowed in narrowed_views(warehouse, VIEWS_OF_A_BATCH, ids).items():
        found = shop.query(f"from {narrowed} where experiment = 'live' order by all")
        assert_same({name: found}, {name: shop.table(name, experiment="live")})
        assert len(shop.query(f"from {narrowed} where experiment = 'finished'")) == 0
