"""The tables of the speed workloads."""

from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

START = np.datetime64("2026-03-02T00:00:00", "s")
EVENT_SHARES = {
    "page_view": 30, "search": 18, "item_view": 20, "filter": 6, "photo": 10, "favorite": 3,
    "share": 1, "contact": 4, "message": 3, "cart": 2.5, "checkout": 1.5, "review": 1,
}  # fmt: skip
CATEGORIES = ["auto", "home", "jobs", "goods"]
DIMENSIONS = {
    "platform": ["ios", "android", "web"],
    "country": ["US", "DE", "BR", "IN", "JP"],
    "tier": ["free", "plus", "pro"],
    "channel": ["direct", "search", "social", "mail"],
    "tenure": ["new", "month", "year", "older"],
    "browser": ["chrome", "safari", "firefox", "edge", "other"],
}
VARIANTS = ["control", "treatment", "treatment_2", "treatment_3"]
USERS_AT_A_TIME = 1_000_000


@dataclass(frozen=True)
class Shape:
    users: int = 1_000_000
    experiments: int = 10
    share: float = 0.4  # of users, in each experiment
    days: int = 14
    days_before: int = 0
    arms: int = 2
    dimensions: int = 2
    text_ids: bool = False
    load_times: bool = False
    steady: bool = False  # Each day has the traffic of one of 14, however many there are.

    @property
    def names(self) -> list[str]:
        return [f"exp_{index:02}" for index in range(self.experiments)]


def labels(codes: np.ndarray, names: list[str]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(codes.astype("int16"), names).cast(pa.string())


def make_tables(shape: Shape, users: int, seed: int, start: np.datetime64, days: int) -> dict[str, pa.Table]:
    """About 4 sessions and 20 events a user; each experiment takes 40% of users and logs them again and again."""
    rng = np.random.default_rng(seed)
    fortnights = days // 14 if shape.steady else 1
    user = np.repeat(np.arange(users), fortnights + rng.poisson(3 * fortnights * rng.gamma(0.7, 1 / 0.7, users)))
    user = rng.permutation(user)
    began = start + np.sort(rng.integers(0, days * 86400 - 3600, len(user)))

    session = np.repeat(np.arange(len(user)), 1 + rng.poisson(4, len(user)))
    shares = np.array(list(EVENT_SHARES.values()))
    events = {
        "user_id": user[session],
        "session_id": session + (seed - 1) * 10**8,
        "occurred_at": began[session] + rng.integers(0, 1800, len(session)),
        "event": labels(rng.choice(len(shares), len(session), p=shares / shares.sum()), list(EVENT_SHARES)),
        "category": labels(rng.integers(0, len(CATEGORIES), len(session)), CATEGORIES),
    }

    bought = np.flatnonzero(rng.random(len(user)) < 0.12)
    orders = {
        "user_id": user[bought],
        "occurred_at": began[bought] + 1500,
        "amount": rng.lognormal(3, 1, len(bought)).round(2),
        "items": 1 + rng.poisson(1, len(bought)),
    }

    traits = {
        name: rng.integers(0, len(values), users) for name, values in list(DIMENSIONS.items())[: shape.dimensions]
    }
    logs = []
    for index in range(shape.experiments):
        seen = np.flatnonzero((rng.random(users) < shape.share)[user] & (rng.random(len(user)) < 0.6))
        log = {
            "experiment_id": labels(np.full(len(seen), index), shape.names),
            "user_id": user[seen],
            "variant": labels(rng.integers(0, shape.arms, users)[user[seen]], VARIANTS),
            "assigned_at": began[seen] + rng.integers(0, 300, len(seen)),
        }
        logs.append(pa.table(log | {name: labels(traits[name][user[seen]], DIMENSIONS[name]) for name in traits}))
    if shape.load_times:
        events["load_ms"] = (rng.lognormal(6, 0.5, users)[user[session]] * rng.lognormal(0, 0.5, len(session))).round(1)
    assignments = pa.concat_tables(logs).sort_by("assigned_at")
    return {"events": pa.table(events), "orders": pa.table(orders), "assignments": assignments}


def write_warehouse(path: Path, shape: Shape) -> None:
    """Writes a million users at a time, so that a large workload fits in memory while it is made."""
    periods = [(START - np.timedelta64(shape.days_before, "D"), shape.days_before)] * bool(shape.days_before)
    step = USERS_AT_A_TIME // (shape.days // 14 if shape.steady else 1)
    with duckdb.connect(str(path)) as warehouse:
        warehouse.execute("create schema raw")
        for part, first in enumerate(range(0, shape.users, step)):
            user_id = f"md5((user_id + {first})::text)" if shape.text_ids else f"user_id + {first}"
            for start, days in [*periods, (START, shape.days)]:
                tables = make_tables(shape, min(step, shape.users - first), part + 1, start, days)
                for name, table in tables.items():
                    if name == "assignments" and start != START:
                        continue
                    time = "assigned_at" if name == "assignments" else "occurred_at"
                    warehouse.register("made", table)
                    select = f"select * replace ({user_id} as user_id, {time}::timestamp as {time}) from made"
                    warehouse.execute(f"create table if not exists raw.{name} as {select} limit 0")
                    warehouse.execute(f"insert into raw.{name} {select}")
