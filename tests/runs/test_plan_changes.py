"""A plan that changes after results were published is said to have, and an end that follows them gains nothing."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from harness import Project

pytestmark = pytest.mark.long

TESTS = [f"aa_{n}" for n in range(100)]
EDITS = {
    "untouched": ({}, None),
    "extended_in_time": ({"end": "2026-04-20"}, None),
    "extended_late": ({"end": "2026-04-20"}, "pushed back from 2026-03-29 after that day was read"),
    "given_an_end": ({"end": "2026-03-29"}, "`end` was set after results were published"),
    "new_alpha": ({"alpha": 0.1}, "`alpha` was 0.05"),
    "new_primary": ({"primary": "orders"}, "`primary`, or the definition or margin of one, has changed"),
    "new_secondary": ({"secondary": "orders"}, None),
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A/A tests planned for 28 days. Each end moves to the first day that looks significant, and is then accepted."""
    project, rng = Project(tmp_path_factory.mktemp("plans")), np.random.default_rng(0)
    users = pd.DataFrame({"user_id": range(1400), "at": pd.date_range("2026-03-02 00:01", "2026-03-29 23:59", 1400)})
    project.load(
        assignments=pd.concat(users.assign(test=name, arm=rng.integers(2, size=1400)) for name in [*TESTS, *EDITS]),
        orders=users.assign(amount=rng.normal(100, 20, 1400)),
    )
    columns = {"unit_id": "user_id", "experiment": "test", "variant": "arm", "timestamp": "at"}
    project.set_vars(
        ab_assignments=[{"source": ["raw", "assignments"], "unit": "user", **columns}],
        ab_facts=[{"name": "orders", "source": ["raw", "orders"], "timestamp": "at", "units": {"user": "user_id"}}],
        ab_defaults={"cuped_days": 0},
        ab_late_days=30,
    )
    planned = {"start": "2026-03-02", "end": "2026-03-29", "variants": [0, 1], "primary": "revenue"}
    experiments = {name: planned | {"name": name} for name in [*TESTS, *EDITS]}
    experiments["extended_in_time"]["end"] = "2026-04-05"
    del experiments["given_an_end"]["end"]

    def run():
        project.define(
            observations=[{"name": "amount", "fact": "orders", "value": "amount"}, {"name": "order", "fact": "orders"}],
            metrics=[{"name": "revenue", "numerator": "amount"}, {"name": "orders", "numerator": "order"}],
            experiments=list(experiments.values()),
        )
        project.run(ab_now="2026-03-30 06:00")
        return SimpleNamespace(
            decided=project.table("ab_experiments").query("experiment in @TESTS and decision != 'inconclusive'"),
            warnings=project.table("ab_health", check_name="plan_changed", status="warn")
            .set_index("experiment")
            .detail,
        )

    run()
    tempting = project.table("ab_results").query("experiment in @TESTS and p_value < 0.045")
    ends = tempting.groupby("experiment").as_of_date.min()
    for name, day in ends.items():
        experiments[name]["end"] = str(day.date())
    for name, (edit, _) in EDITS.items():
        experiments[name] |= edit
    moved = run()

    for name in TESTS:
        experiments[name]["accept"] = [{"check": "plan_changed", "why": "The first end was a typo."}]
    experiments["new_alpha"]["alpha"] = 0.05
    return SimpleNamespace(early=ends.index[ends < "2026-03-29"], moved=moved, accepted=run())


def test_an_end_that_follows_the_results_is_an_early_stop(runs):
    assert len(runs.early) > 20
    assert len(runs.moved.decided) <= 5
    assert runs.moved.warnings[runs.early].str.contains("pulled forward from 2026-03-29").all()


def test_an_accepted_end_is_the_planned_one(runs):
    assert len(runs.accepted.decided) > len(runs.moved.decided)
    assert runs.accepted.warnings[runs.early].str.endswith("The first end was a typo.").all()


@pytest.mark.parametrize("name", EDITS)
def test_which_edits_warn(runs, name):
    words = EDITS[name][1]
    assert words in runs.moved.warnings[name] if words else name not in runs.moved.warnings


def test_an_edit_that_is_undone_no_longer_warns(runs):
    assert "new_alpha" not in runs.accepted.warnings
    assert "new_primary" in runs.accepted.warnings
