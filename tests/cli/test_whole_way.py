"""One experiment from its plan to its verdict."""

import re

import numpy as np
import pandas as pd
import pytest

from bucketwise import Assigner
from cli.visitors import EMPTY_LOG, FACT, LOG, METRICS, OBSERVATIONS, visits

START = pd.Timestamp("2026-03-02")
TESTER, EMPLOYEES = 3, range(100, 400)


def test_plan_assign_log_build_verdict(project, command, tmp_path):
    rows = visits(users=6000, days=45)
    assign = {"layer": "home", "slots": [0, 80], "overrides": [{"unit_id": TESTER, "variant": "new"}]}
    experiment = {"name": "banner", "start": START.date(), "variants": ["old", "new"], "primary": ["clicks_per_visit"]}
    project.load(visits=rows[rows.seen_at < "2026-02-28"], log=EMPTY_LOG)
    project.set_vars(ab_assignments=[LOG], ab_facts=[FACT], ab_now="2026-02-28")
    project.define(observations=OBSERVATIONS, metrics=METRICS)
    project.define("banner", experiments=[{**experiment, "assign": assign}])

    plan = command(project, "plan", "banner", "--population", "visits", "--lift", "6%", "--days", 10).stdout
    days = int(re.search(r"needs (\d+) days", plan)[1])
    planned_units = int(re.search(rf"^ +{days} +([\d,]+)", plan, re.MULTILINE)[1].replace(",", ""))
    assign["seed"] = int(
        re.search(
            r"seed: (\d+)", command(project, "find-seed", "banner", "--population", "visits", "--seeds", 50).stdout
        )[1]
    )
    end = START + pd.Timedelta(days=days - 1)
    project.define("banner", experiments=[{**experiment, "end": end.date(), "assign": assign}])
    assert command(project, "export", "--out", tmp_path / "rules.json").exit_code == 0

    log = []
    assigner = Assigner.from_file(tmp_path / "rules.json", on_assignment=log.append)
    shown = [
        assigner.assign("banner", user, employee=user in EMPLOYEES, at=time.to_pydatetime())
        for user, time in zip(rows.user_id, rows.seen_at, strict=True)
    ]
    # Twice the planned lift, which leaves no room for bad luck.
    rows["clicks"] += np.random.default_rng(0).binomial(rows.clicks, 0.12) * [variant == "new" for variant in shown]
    log = pd.DataFrame(log)
    project.load(visits=rows, log=log)
    project.run(ab_now="2026-03-17")

    result = project.table("ab_results", is_latest=True).iloc[0]
    randomised = {int(unit) for unit in log.unit_id} - {TESTER, *EMPLOYEES}
    assert set(log.reason) == {"random", "override", "employee"}
    assert result.units + result.control_units == len(randomised) == pytest.approx(planned_units, rel=0.1)
    assert (result.verdict, result.as_of_date) == ("better", end)
    assert result.lift_low < 0.12 < result.lift_high
    assert result.mde == pytest.approx(0.06, rel=0.25)
    assert project.table("ab_experiments").decision.item() == "ship"
