"""The health checks of experiments with a trigger, exclusions, `only`, or a dimension that decides the variant."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from analysis.world import MONDAY, PerUnit, World, amounts, latest_checks, people, rows_of
from benchmarks.calibrate.morning import last_morning
from benchmarks.calibrate.shop import MINUTE, Events, Shop
from bucketwise.analysis.selection import equal_shares_p_value

TRIGGER = {"trigger": {"observation": "saw_checkout", "fact": "pages"}}
BOTS = {"exclude_units": ["bots"]}
HAS_KEY = {("key", "assignments"): [0] * 14 + [100] * 7}


def selected(assigned, settings, triggered=True, excluded=False, delay=0, **options):
    """Of the units in `assigned`, those that are triggered and not excluded count, `delay` days later."""
    assigned = assigned.assign(triggered=triggered, excluded=excluded, kept=np.logical_not(excluded))
    days = assigned.groupby(["arm", "day"])[["kept", "excluded"]].sum().reset_index()
    counts = {"assigned_units": days.assign(day=days.day + MONDAY).to_numpy().tolist()}
    units = assigned.assign(day=assigned.day + delay).query("triggered and kept and day < 7")
    metrics = {"spend": PerUnit(amounts(units, [0, 0.3]), "primary")}
    return World(units, metrics, settings=settings, counts=counts, **options)


def failing(checks):
    return [key for key, check in checks.items() if check.status == "fail"]


@pytest.mark.parametrize(
    ("picked", "units"),
    [
        ([0, 3], [9000, 1000]),
        ([1, 12], [500, 500]),
        ([0, 0], [50, 50]),
        ([50, 50], [50, 50]),
        ([990, 1000], [1000, 1000]),
        ([2_000_000, 2_004_000], [5_000_000, 5_000_000]),
        ([3, 9, 1], [100, 100, 200]),
    ],
)
def test_shares_are_compared_by_fishers_exact_test(picked, units):
    arms = [stats.hypergeom(sum(units), sum(picked), size) for size in units]
    tail = min(min(arm.cdf(own), arm.sf(own - 1)) for arm, own in zip(arms, picked, strict=True))
    expected = min(tail * (2 if len(units) == 2 else 2 * len(units)), 1)
    assert equal_shares_p_value(np.array(picked), np.array(units)) == pytest.approx(expected, rel=1e-6)


def test_a_trigger_that_the_treatment_changes_is_invalid_though_the_ratios_pass():
    assigned = people([2000, 2000])
    world = selected(assigned, TRIGGER, triggered=assigned.index % 100 >= np.where(assigned.arm, 5, 1))
    checks = latest_checks(world)
    assert failing(checks) == [("uneven_selection", "triggered")]
    assert checks["sample_ratio", "triggered"].p_value == pytest.approx(stats.chisquare([1980, 1900]).pvalue)
    assert checks["sample_ratio", "all"].value == 0
    rows = rows_of(world).query("day == 6")
    assert set(rows.query("kind == 'result'").verdict) == {"invalid"}
    reason = rows.query("kind == 'experiment'").message.item()
    assert "saw_checkout, or how soon: 99% of a (1,980 of 2,000), but 95% of b (1,900 of 2,000)" in reason

    world.settings = TRIGGER | {"accepted": [{"check": "uneven_selection", "subject": "triggered", "why": "Known"}]}
    assert rows_of(world).query("kind == 'experiment'").decision.item() == "ship"
    assert latest_checks(world)["uneven_selection", "triggered"].message.endswith(" This is accepted: Known.")


@pytest.mark.parametrize(("bots", "first"), [(6, []), (15, ["uneven_selection"]), (400, ["uneven_selection"])])
def test_exclusions_from_one_arm_fail_before_their_symptoms(bots, first):
    assigned = people([1000, 1000])
    checks = latest_checks(selected(assigned, BOTS, excluded=assigned.index < bots))
    assert [name for name, _ in failing(checks)][:1] == first
    assert (checks["sample_ratio", "all"].status == "fail") == (bots == 400)


def test_a_broken_assignment_is_not_blamed_on_the_trigger():
    checks = latest_checks(selected(people([1000, 700]), TRIGGER | {"only": {"platform": ["ios"]}}))
    assert failing(checks) == [("sample_ratio", "all"), ("sample_ratio", "triggered")]
    assert "may also change platform" in checks["sample_ratio", "all"].message
    assert "subject: all" in checks["sample_ratio", "all"].message
    assert "Nor do the assigned units" in checks["sample_ratio", "triggered"].message


def test_two_triggered_units_in_a_small_arm_are_no_failure():
    assigned = people([900, 100])
    checks = latest_checks(selected(assigned, TRIGGER, assigned.index >= 998, weights=(0.9, 0.1)))
    assert not {"sample_ratio", "uneven_selection"} & {name for name, _ in failing(checks)}


def test_a_treatment_that_only_delays_the_trigger():
    assigned = people([1000, 1000], days=4)
    checks = latest_checks(selected(assigned, TRIGGER, delay=assigned.arm))
    assert failing(checks) == [("split_drift", "triggered")]
    assert "may change when units are triggered" in checks["split_drift", "triggered"].message


def test_a_treatment_that_acts_before_the_trigger():
    log = Shop(trigger=lambda assigned, *_: assigned + 0.5).log(np.random.default_rng(0))
    assert not last_morning(log).troubled
    hasty = np.flatnonzero(log.arm)[:500]
    early = Events(hasty, log.entry[hasty] - 5 * MINUTE, np.ones(len(hasty)))
    assert "may act before the trigger's row" in last_morning(replace(log, orders=log.orders + early)).reason


@pytest.mark.parametrize(
    ("world", "words"),
    [
        (selected(people([5, 5]), TRIGGER, triggered=False), "Of 10 assigned units, none that counts has been trig"),
        (selected(people([5, 5]), TRIGGER | BOTS, excluded=True), "Every assigned unit (10) is excluded by bots"),
        (World(people([0, 0]), settings={"only": {"os": ["ios"]}}, coverage=HAS_KEY), "none matches `only`"),
        (World(people([0, 0]), settings={"only": {"os": ["ios"]}}), "No unit has been assigned"),
    ],
)
def test_no_assignments_gives_the_cause(world, words):
    assert words in latest_checks(world)["no_assignments", "all"].message


def test_a_value_of_only_that_matches_nobody_warns():
    counts = {"unmatched_values": [["os", "Android"]]}
    check = latest_checks(World(people([5, 5]), settings={"only": {"os": ["ios", "Android"]}}, counts=counts))
    assert check["no_assignments", "os"].status == "warn"
    assert "'Android' in os" in check["no_assignments", "os"].message


def test_expired_rows_fail_for_who_counts_and_warn_for_a_dimension():
    subjects = ["`trigger`", "`exclude_units`", "`only`"]
    coverage = {("lacking", name): [0] * 15 + [1] for name in subjects} | {("lacking", "the dimension buyer"): [1]}
    checks = latest_checks(World(people([5, 5]), coverage=coverage))
    found = {subject: (row.status, row.value) for (name, subject), row in checks.items() if name == "expired_days"}
    assert found == {"buyer": ("warn", 0)} | dict.fromkeys(["trigger", "exclude_units", "only"], ("fail", 2))


@pytest.mark.parametrize(("values", "in_one", "warns"), [(40, 38, 1), (2, 2, 1), (1, 1, 0), (40, 3, 0)])
def test_an_unsliced_dimension_that_decides_the_variant(values, in_one, warns):
    checks = latest_checks(World(people([50, 50]), counts={"one_variant_values": [["city", values, in_one]]}))
    assert (("clustered_assignment", "city") in checks) == warns


def test_a_sliced_dimension_that_decides_the_variant_explains_what_fails():
    units = people([400, 300])
    units["platform"] = (units.index // 100).astype(str)
    checks = latest_checks(World(units))
    assert checks["clustered_assignment", "platform"].status == "warn"
    assert failing(checks) == [("sample_ratio", "all"), ("dimension_balance", "platform")]
    assert all(checks[key].message.startswith("platform decides the variant: 7 of its 7") for key in failing(checks))
    assert "logged alike" not in checks["dimension_balance", "platform"].message


def test_an_empty_arm_is_no_clustering():
    world = World(people([300, 0]), counts={"one_variant_values": [["city", 9, 9]]})
    assert "clustered_assignment" not in {name for name, _ in latest_checks(world)}
