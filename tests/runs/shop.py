"""A small shop whose rows arrive late, with one experiment that ends and one that runs on."""

import copy
from datetime import datetime, timedelta

import duckdb
import numpy as np
import pandas as pd

from bucketwise.analysis import Tables, analyse
from harness import Project

USERS, DAYS = 400, 34
PUBLIC_TABLES = {
    "ab_results": "select * from ab_results",
    "ab_daily": "select * from ab_daily",
    "ab_health": "select * from ab_health",
    "ab_buckets": "select * from ab_buckets where is_latest and dimension = 'all'",
    "ab_experiments": "select * exclude (computed_at) from ab_experiments",
}
RESULT_ROWS = "where computation_id = ? and kind = 'result' order by metric, dimension_value, day"
PIECED_SUMS = """
    select sums.* replace (pieces.computation_id as computation_id)
    from ab_pieces as pieces
    join ab_bucket_sums as sums on written_by = sums.computation_id and pieces.block = sums.block and day <= last_day"""
ARMS = ["control", "variant"]
DEFINITIONS = {
    "observations": [
        {"name": "orders", "fact": "orders"},
        {"name": "revenue", "fact": "orders", "value": "amount"},
        {"name": "clicks", "fact": "clicks"},
    ],
    "metrics": [
        {"name": "revenue", "numerator": {"sum": "revenue", "cap": "p95"}},
        {"name": "first_day_orders", "numerator": {"sum": "orders", "window": {"to": "1d"}}, "sets": ["shop"]},
        {"name": "median_order", "quantile": {"of": "revenue", "q": 0.5}},
        {"name": "orders", "numerator": "orders", "sets": ["shop"]},
        {"name": "clicks", "numerator": "clicks"},
    ],
    "experiments": [
        {
            "name": "finished",
            "start": "2026-03-02",
            "end": "2026-03-08",
            "variants": ARMS,
            "primary": ["revenue"],
            "secondary": ["median_order"],
            "metric_sets": ["shop"],
        },
        {"name": "live", "start": "2026-03-04", "variants": ARMS, "primary": ["revenue"], "metric_sets": ["shop"]},
    ],
}


def march(day):
    """The time of the scheduled run on that day of March."""
    return datetime(2026, 3, 1, 6) + timedelta(days=day - 1)


def all_rows():
    """Every row that will ever arrive, with the time at which it does: up to two days late."""
    random = np.random.default_rng(0)

    def rows(count, first_day, days, **columns):
        at = march(first_day) + pd.to_timedelta(random.integers(days * 86_400, size=count), unit="s")
        delay = pd.to_timedelta(random.choice([0, 48], size=count, p=[0.9, 0.1]), unit="h")
        return pd.DataFrame({"user_id": random.integers(USERS, size=count), "at": at, "loaded": at + delay, **columns})

    assignments = pd.concat(rows(4000, 1, DAYS, test=test) for test in ["finished", "live", "stalled"])
    assignments["arm"] = np.array(ARMS)[assignments.user_id % 2]
    assignments["platform"] = np.where(assignments.user_id // 2 % 3, "web", "ios")
    assignments.loc[(assignments.user_id == 0) & (assignments["at"] > march(20)), "arm"] = "variant"
    return {
        "assignments": assignments,
        "orders": rows(6000, -4, DAYS + 5, amount=random.integers(1, 400, size=6000) / 4),
        "clicks": rows(6000, -4, DAYS + 5),
    }


class Shop(Project):
    def __init__(self, path):
        super().__init__(path)
        self.rows = all_rows()
        columns = {"unit_id": "user_id", "experiment": "test", "variant": "arm", "timestamp": "at"}
        self.set_vars(
            ab_assignments=[{"source": ["raw", "assignments"], "unit": "user", "dimensions": ["platform"], **columns}],
            ab_facts=[
                {"name": name, "source": ["raw", name], "timestamp": "at", "units": {"user": "user_id"}}
                for name in ["orders", "clicks"]
            ],
            ab_defaults={"dimensions": ["platform"], "cuped_days": 3},
        )
        self.define(**DEFINITIONS)

    def arrive(self, day):
        """Loads the rows that have arrived by the run of that day."""
        self.load(**{name: rows[rows.loaded < march(day)] for name, rows in self.rows.items()})

    def run_on(self, day, *arguments, **variables):
        return self.run(*arguments, ab_now=march(day), **variables)

    def expire(self, table, before_day):
        self.query(f'delete from raw.{table} where "at" < ?', march(before_day).date())

    def seen(self, experiment=None, tables=PUBLIC_TABLES):
        """What readers see, of one experiment or of all."""
        where = f"where experiment = '{experiment}'" if experiment else ""
        return {name: self.query(f"select * from ({PUBLIC_TABLES[name]}) {where} order by all") for name in tables}

    def numbers(self, experiment):
        return self.seen(experiment, ["ab_results", "ab_daily", "ab_buckets"])

    def status(self, experiment):
        return self.table("ab_experiments", experiment=experiment).status.item()

    def alarms(self, experiment, check):
        rows = self.table("ab_health", experiment=experiment, check_name=check, is_latest=True)
        return rows[rows.status != "ok"]


def editable_definitions():
    """A copy of the definitions, and its entries by list and name."""
    lists = copy.deepcopy(DEFINITIONS)
    return lists, {(kind, entry["name"]): entry for kind, entries in lists.items() for entry in entries}


def stored_results(shop, experiment):
    """The rows of ab_stored_statistics for its latest computation."""
    return shop.query(f"from ab_stored_statistics {RESULT_ROWS}", _latest_id(shop, experiment))


def analysed_again(shop, experiment):
    """The same rows, from its stored sums."""
    computation_id = _latest_id(shop, experiment)
    with duckdb.connect(shop.database) as connection:
        tables = Tables(*(connection.table(f"ab_{name}") for name in Tables._fields[:-1]), connection.sql(PIECED_SUMS))
        connection.register("analysed", analyse(connection, tables, [computation_id]).read_all())
        return connection.execute(f"from analysed {RESULT_ROWS}", [computation_id]).df()


def _latest_id(shop, experiment):
    return int(shop.table("ab_stored_experiments", experiment=experiment).computation_id.max())


def assert_same(found, expected):
    for name, rows in expected.items():
        assert len(rows), name
        pd.testing.assert_frame_equal(found[name], rows, rtol=1e-9, obj=name)
