"""A site whose visitors come back, each at a rate and with tastes of their own."""

import numpy as np
import pandas as pd

FIRST_DAY = pd.Timestamp("2026-02-01")
FACT = {"name": "visits", "source": ["raw", "visits"], "timestamp": "seen_at", "units": {"user": "user_id"}}
LOG = {
    "source": ["raw", "log"],
    "unit": "user",
    "unit_id": "unit_id",
    "experiment": "experiment",
    "variant": "variant",
    "timestamp": "assigned_at",
}
EMPTY_LOG = "select '' as unit_id, '' as experiment, '' as variant, timestamp '2026-01-01' as assigned_at limit 0"
OBSERVATIONS = [
    {"name": "visits", "fact": "visits"},
    {"name": "clicks", "fact": "visits", "value": "clicks"},
    {"name": "orders", "fact": "visits", "where": "ordered"},
    {"name": "seconds", "fact": "visits", "value": "seconds"},
]
METRICS = [
    {"name": "conversion", "numerator": {"sum": ["orders"], "threshold": 0}},
    {"name": "clicks_per_user", "numerator": "clicks"},
    {"name": "clicks_per_visit", "numerator": "clicks", "denominator": "visits"},
    {"name": "triple_clicks", "formula": "3 * clicks_per_user"},
    {"name": "median_seconds", "quantile": {"of": "seconds", "q": 0.5}, "direction": "decrease"},
    {"name": "capped_clicks", "numerator": {"sum": ["clicks"], "cap": "p99"}},
    {"name": "second_day_visits", "numerator": {"sum": ["visits"], "window": {"from": "1d", "to": "2d"}}},
]


def visits(users: int, days: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    user_id = np.repeat(np.arange(users), random.poisson(random.gamma(2, 0.1, users) * days))
    return pd.DataFrame(
        {
            "user_id": user_id,
            "seen_at": FIRST_DAY + pd.to_timedelta(random.integers(0, days * 86400, len(user_id)), "s"),
            "clicks": random.poisson(random.gamma(4, 0.75, users)[user_id]),
            "ordered": random.random(len(user_id)) < 0.1,
            "seconds": random.lognormal(3, 0.5, len(user_id)),
        }
    )


def days_of(rows: pd.DataFrame, first: int, count: int) -> pd.DataFrame:
    return rows[(rows.seen_at - FIRST_DAY).dt.days.between(first, first + count - 1)]


def per_user(rows: pd.DataFrame) -> pd.DataFrame:
    """The numerator and the denominator of three of the metrics."""
    totals = rows.groupby("user_id").agg(clicks=("clicks", "sum"), visits=("clicks", "size"), bought=("ordered", "max"))
    return totals.assign(user=1).astype(float)


TERMS = {
    "conversion": ("bought", "user"),
    "clicks_per_user": ("clicks", "user"),
    "clicks_per_visit": ("clicks", "visits"),
}
