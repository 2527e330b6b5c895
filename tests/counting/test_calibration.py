"""A/A experiments through the real SQL: about 5% come out significant, though a unit's rows are alike."""

import numpy as np
import pandas as pd
import pytest

from harness import Project

# Regions share no units and every experiment splits them afresh, so each pair is one trial.
EXPERIMENTS, REGIONS, UNITS_A_REGION = 16, 30, 500
METRICS = {
    "minutes_per_user": {"numerator": "minutes"},
    "heavy_users": {"numerator": {"sum": "views", "at_least": 6}},
    "minutes_per_view": {"numerator": "minutes", "denominator": "views"},
    "median": {"quantile": {"of": "minutes", "q": 0.5}},
    "p90": {"quantile": {"of": "minutes", "q": 0.9}},
}
CROWDED = {"median_frame_rate": {"quantile": {"of": "frame_rate", "q": 0.5}}}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    random, users = np.random.default_rng(0), np.arange(REGIONS * UNITS_A_REGION)
    viewer = np.repeat(users, random.geometric(0.25, len(users)))
    habit = random.normal(0, 0.5, len(users))
    values = {"minutes": random.lognormal(habit[viewer], 0.3), "frame_rate": random.normal(60, 0.005, len(viewer))}
    project = Project(tmp_path_factory.mktemp("calibration"))
    project.load(
        views=pd.DataFrame({"id": viewer, **values}),
        roster=pd.concat(
            pd.DataFrame(
                {"id": users, "test": n, "arm": random.integers(2, size=len(users)), "region": users % REGIONS}
            )
            for n in range(EXPERIMENTS)
        ),
    )
    roster = {"unit": "user", "unit_id": "id", "experiment": "test", "variant": "arm", "dimensions": ["region"]}
    project.set_vars(
        ab_assignments=[{"source": ["raw", "roster"], **roster}],
        ab_facts=[{"name": "views", "source": ["raw", "views"], "units": {"user": "id"}}],
        ab_defaults={"dimensions": ["region"], "cuped_days": 0},
    )
    one_day = {"start": "2026-03-02", "end": "2026-03-02", "variants": [0, 1], "primary": [*METRICS, *CROWDED]}
    project.define(
        observations=[
            {"name": "views", "fact": "views"},
            *({"name": name, "fact": "views", "value": name} for name in values),
        ],
        metrics=[{"name": name, **metric} for name, metric in (METRICS | CROWDED).items()],
        experiments=[{"name": f"aa_{n}", "key": n, **one_day} for n in range(EXPERIMENTS)],
    )
    project.run(ab_now="2026-03-03")
    return project.table("ab_results", dimension="region")


@pytest.mark.parametrize("metric", METRICS)
def test_error_rates_are_near_alpha(results, metric):
    rows = results[results.metric == metric]
    assert len(rows) == EXPERIMENTS * REGIONS
    three_standard_errors = 3 * np.sqrt(0.05 * 0.95 / len(rows))
    assert (rows.p_value < 0.05).mean() == pytest.approx(0.05, abs=three_standard_errors)
    assert ((rows.lift_low < 0) & (rows.lift_high > 0)).mean() == pytest.approx(0.95, abs=three_standard_errors)


def test_crowded_values_give_no_false_certainty(results):
    """They differ by less than the 0.1% to which a quantile is computed."""
    rows = results[results.metric.isin(CROWDED)]
    assert (rows.p_value < 0.05).mean() < 0.08
