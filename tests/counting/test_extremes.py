"""More terms than one row of bucket sums holds, and quantiles of awkward values."""

import numpy as np
import pandas as pd
import pytest

from harness import Project

ROWS, TERMS, DAYS = 20_000, 50, 3
QUANTILES = [0.001, 0.5, 0.999]


@pytest.fixture(scope="module")
def events():
    random = np.random.default_rng(0)
    sign = random.choice([-1, 0, 1], ROWS, p=[0.4, 0.05, 0.55])
    return pd.DataFrame(
        {
            "id": random.integers(200, size=ROWS),
            "day": pd.Timestamp("2026-03-02") + pd.to_timedelta(random.integers(DAYS, size=ROWS), unit="D"),
            "kind": random.integers(TERMS, size=ROWS),
            "spread": sign * 10 ** random.uniform(-100, 100, ROWS),
            "crowded": 1e9 + random.random(ROWS),
            "coarse": random.integers(-1, 2, ROWS),
        }
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory, events):
    project = Project(tmp_path_factory.mktemp("extremes"))
    project.load(events=events)
    table = {"source": ["raw", "events"]}
    project.set_vars(
        ab_assignments=[{**table, "unit": "user", "unit_id": "id", "experiment": "'all'", "variant": "id % 2"}],
        ab_facts=[{**table, "name": "events", "timestamp": "day", "units": {"user": "id"}}],
    )
    columns = ["spread", "crowded", "coarse"]
    metrics = [
        *({"name": f"count_{n}", "numerator": f"kind_{n}"} for n in range(TERMS)),
        *({"name": f"twice_{n}", "numerator": {"sum": f"kind_{n}", "at_least": 2}} for n in range(TERMS)),
        *({"name": f"{of} {q}", "quantile": {"of": of, "q": q}} for of in columns for q in QUANTILES),
    ]
    project.define(
        observations=[
            *({"name": f"kind_{n}", "fact": "events", "where": f"kind = {n}"} for n in range(TERMS)),
            *({"name": column, "fact": "events", "value": column} for column in columns),
        ],
        metrics=[{**metric, "sets": ["all"]} for metric in metrics],
        experiments=[{"name": "all", "start": "2026-03-02", "variants": [0, 1], "metric_sets": ["all"]}],
    )
    project.run(ab_now="2026-03-05")
    return project


def test_many_terms_keep_their_own_sums(project, events):
    counts = pd.crosstab(events.id, events.kind).iloc[1::2]
    found = project.table("ab_results", is_latest=True).set_index("metric").numerator
    assert [found[f"count_{n}"] for n in range(TERMS)] == list(counts.sum())
    assert [found[f"twice_{n}"] for n in range(TERMS)] == list((counts >= 2).sum())


@pytest.mark.parametrize("q", QUANTILES)
@pytest.mark.parametrize("column", ["spread", "crowded", "coarse"])
def test_quantiles_of_any_values(project, events, column, q):
    rows, treated = project.table("ab_results", metric=f"{column} {q}"), events[events.id % 2 == 1]
    expected = [np.quantile(treated[column][treated.day <= day], q) for day in rows.as_of_date]
    assert len(rows) == DAYS
    assert list(rows["mean"]) == pytest.approx(expected, rel=1e-3, abs=0)
