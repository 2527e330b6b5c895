"""Broken pipelines end in no decision, healthy experiments keep theirs, and the advice of a finding works."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml

from benchmarks.calibrate.faults import Fault
from benchmarks.calibrate.morning import last_morning
from benchmarks.calibrate.shop import UNUSUAL_DAYS, USUAL_SHAPES, Shop, always
from harness import Project

pytestmark = pytest.mark.long

START = pd.Timestamp("2026-03-02")
SETTLED, A_MONTH_ON = "2026-03-20 06:00", "2026-04-15 06:00"


def log_of(shop=None, **settings):
    return replace(shop or Shop(), units=4000, **settings).log(np.random.default_rng(1))


def fault(**settings):
    return Fault(np.random.default_rng(2), **settings)


SAME = log_of()
HARMFUL = log_of(order_lift=always(0.3), error_lift=always(0.3))
UNLIKE = log_of(platform_spend=(1, 5), has_past=False)
# Each has the check that must find it, its subject, and the first day that its detail must name.
NOT_COMPARABLE = {
    "split_70_to_30": (log_of(served_share=lambda time: np.where(time < 7, 0.7, 0.3)), "split_drift", "all", 7),
    "split_10_to_50": (
        log_of(variant_share=0.3, served_share=lambda time: np.where(time < 7, 0.1, 0.5)), "split_drift", "all", 7,
    ),
    "errors_never_logged": (fault(arm=1).loses(HARMFUL, "errors"), "uneven_logging", "errors", 0),
    "errors_stop": (fault(arm=1, since=9).loses(HARMFUL, "errors"), "uneven_logging", "errors", 9),
    "orders_stop": (fault(arm=0, since=12).loses(SAME, "orders"), "uneven_logging", "orders", 12),
    "cents": (
        fault(arm=1, since=5, until=7).overwrites(SAME, "amount", 100 * SAME.orders.amount),
        "uneven_logging", "orders", 5,
    ),
    "no_ids": (fault(arm=1, share=0.25).overwrites(SAME, "unit", -1), "unusable_rows", "orders", None),
    "no_times": (fault(arm=0, share=0.25).overwrites(SAME, "time", np.nan), "unusable_rows", "", None),
    "stamped_late": (fault(arm=0).delays_entry(log_of(buy_on_entry=0.3), 10), "before_entry", "orders", None),
    "lost_platforms": (
        fault(arm=1, share=0.3).loses_units(fault(arm=0, share=0.3).loses_units(UNLIKE, 0), 1),
        "dimension_balance", "platform", None,
    ),
}  # fmt: skip
# With the status of data_gap. All are SAME once they are mended.
MISSING = {
    "trickle": (fault(since=5, share=0.98).loses(SAME, "orders", "errors"), "fail"),
    "only_two_days": (fault(since=-14, until=12).loses(SAME, "orders", "errors"), "fail"),
    "half_a_day": (fault(since=13, share=0.5).loses(SAME, "orders", "errors"), "warn"),
    "a_day_twice": (fault(since=6, until=7).repeats(SAME), "warn"),
    "assignments_stop": (fault(since=5).loses_units(SAME), "warn"),
    "one_event_stops": (fault(since=8).loses(SAME, "errors"), "fail"),
}
HEALTHY = {re.sub(r"\W+", "_", f"is {name}"): log_of(shop) for name, shop in (USUAL_SHAPES | UNUSUAL_DAYS).items()}
LOGS = {name: case[0] for name, case in (NOT_COMPARABLE | MISSING).items()} | HEALTHY | {"whole": SAME}


def load(project, logs):
    def moments(times):
        return (START + pd.to_timedelta(times, unit="D")).floor("us")

    def events(kind, rows):
        users = pd.Series(rows.unit, dtype="Int64").mask(rows.unit < 0)
        return pd.DataFrame({"kind": kind, "user_id": users, "at": moments(rows.time), "amount": rows.amount})

    entries = [
        pd.DataFrame({"test": name, "arm": log.arm, "platform": log.platform, "at": moments(log.entry)})
        .reset_index(names="user_id")
        .dropna()
        for name, log in logs.items()
    ]
    facts = {name: pd.concat([events("order", log.orders), events("error", log.errors)]) for name, log in logs.items()}
    project.load(assignments=pd.concat(entries), **facts)


def define(project, accepted):
    lists = {"observations": [], "metrics": [], "experiments": []}
    for name, log in LOGS.items():
        lists["observations"] += [
            {"name": f"{name}orders", "fact": name, "where": "kind = 'order'", "value": "amount"},
            {"name": f"{name}errors", "fact": name, "where": "kind = 'error'"},
        ]
        lists["metrics"] += [
            {"name": f"{name}_revenue", "numerator": f"{name}orders"},
            {"name": f"{name}_errors", "numerator": f"{name}errors", "direction": "decrease"},
        ]
        weights = [{"name": 0, "weight": 1 - log.variant_share}, {"name": 1, "weight": log.variant_share}]
        experiment = {"name": name, "start": "2026-03-02", "end": "2026-03-15", "variants": weights}
        roles = {"primary": f"{name}_revenue", "guardrails": f"{name}_errors", "dimensions": "platform"}
        lists["experiments"].append(experiment | roles | accepted.get(name, {}))
    project.define(**lists)


def seen(project):
    return SimpleNamespace(
        experiments=project.table("ab_experiments").set_index("experiment"),
        findings=project.table("ab_health", is_latest=True).query("status != 'ok'"),
        means=project.query("from ab_results where is_latest and dimension = 'all' and role = 'primary'")
        .set_index("experiment")
        .control_mean,
    )


@pytest.fixture(scope="module")
def mornings(tmp_path_factory):
    """When all have settled; and a month on, with the missing rows loaded and some findings accepted as advised."""
    project = Project(tmp_path_factory.mktemp("broken"))
    columns = {"unit_id": "user_id", "experiment": "test", "variant": "arm", "timestamp": "at"}
    project.set_vars(
        ab_assignments=[{"source": ["raw", "assignments"], "unit": "user", "dimensions": ["platform"], **columns}],
        ab_facts=[{"name": n, "source": ["raw", n], "timestamp": "at", "units": {"user": "user_id"}} for n in LOGS],
    )
    load(project, LOGS)
    define(project, {})
    project.run(ab_now="2026-03-12 06:00", ab_only=["stamped_late"])
    project.run(ab_now=SETTLED)
    first = seen(project)

    advice = first.findings.query("experiment in ['errors_never_logged', 'is_a_quiet_holiday'] and value > 0")
    advised = {row.experiment: re.findall("`(accept: .*?)`", row.detail) for row in advice.itertuples()}
    define(project, {name: yaml.safe_load(found[0]) for name, found in advised.items()})
    load(project, LOGS | dict.fromkeys([*MISSING, "no_times", "no_ids", "cents"], SAME))
    project.run(ab_now="2026-03-21 06:00")
    mended = seen(project)
    project.run(ab_now=A_MONTH_ON)
    return SimpleNamespace(first=first, mended=mended, last=seen(project))


def finding(morning, experiment, check):
    return morning.findings[(morning.findings.experiment == experiment) & (morning.findings.check_name == check)]


@pytest.mark.parametrize("name", NOT_COMPARABLE)
def test_arms_that_may_not_be_comparable_get_no_decision(mornings, name):
    _, check, subject, day = NOT_COMPARABLE[name]
    row, found = mornings.first.experiments.loc[name], finding(mornings.first, name, check).squeeze()
    assert (row.decision, row.status, found.status) == ("invalid", "ended", "fail")
    assert found.subject in (subject, name + subject)
    assert day is None or f"{START + pd.Timedelta(days=day):%Y-%m-%d}" in found.detail


def test_rows_before_entry_are_counted_over_several_mornings_as_unit_by_unit(mornings):
    log = LOGS["stamped_late"]
    detail = finding(mornings.first, "stamped_late", "before_entry").detail.item()
    entry, time = log.entry[log.orders.unit], log.orders.time
    is_early = (time >= 0) & (time < entry) & (time >= entry - (1 / 24 if "hour" in detail else 1)) & (entry < 14)
    control, variant = np.bincount(log.arm[log.orders.unit[is_early]]) / np.bincount(log.arm[log.entry < 14])
    assert f"had {variant:.3g} rows of stamped_lateorders each, and those of 0 {control:.3g}." in detail


@pytest.mark.parametrize("name", MISSING)
def test_rows_missing_from_all_arms_are_waited_for(mornings, name):
    assert finding(mornings.first, name, "data_gap").status.min() == MISSING[name][1]
    assert mornings.first.experiments.status[name] == "ended"


@pytest.mark.parametrize("name", [*MISSING, "no_times", "no_ids", "cents"])
def test_it_heals_when_the_rows_do(mornings, name):
    assert mornings.mended.experiments.loc[name, ["status", "health"]].tolist() == ["frozen", "ok"]
    assert mornings.mended.means[name] == pytest.approx(mornings.first.means["whole"])


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_experiments_keep_their_decisions(mornings, name):
    row = mornings.first.experiments.loc[name]
    assert row.decision == ("do_not_ship" if "only_the_variant" in name else "ship")
    assert row.health == "ok" or "sale_day" in name or "holiday" in name


@pytest.mark.parametrize("name", ["errors_never_logged", "is_a_quiet_holiday"])
def test_the_yaml_in_a_finding_overrules_it(mornings, name):
    assert mornings.mended.experiments.loc[name, ["status", "health", "decision"]].tolist() == [
        "frozen",
        "warn",
        "ship",
    ]
    assert mornings.mended.findings.query("experiment == @name").detail.str.contains("is accepted: REASON").any()


def test_a_month_after_its_end_it_freezes_as_it_is(mornings):
    assert mornings.mended.experiments.status["orders_stop"] == "ended"
    row = mornings.last.experiments.loc["orders_stop"]
    assert (row.status, row.decision) == ("frozen", "invalid")
    assert "ab_rebuild" in row.reason


@pytest.mark.parametrize("name", LOGS)
def test_the_calibration_sums_a_log_as_the_package_does(mornings, name):
    simulated = last_morning(LOGS[name])
    assert simulated.troubled == set(mornings.first.findings.query("experiment == @name").check_name)
