import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.world import PerUnit, World, amounts, history, people, rows_of, summary
from benchmarks.calibrate.morning import last_morning
from benchmarks.calibrate.shop import Shop
from bucketwise.analysis.balance import independence


def test_sample_ratio_is_scipys_chi_square_on_every_day():
    units = people([1830, 170])
    check = history(World(units, weights=(0.9, 0.1)), "sample_ratio")
    counts = pd.crosstab(units.day, units.arm).cumsum().to_numpy()
    expected = stats.chisquare(counts, np.outer(counts.sum(1), [0.9, 0.1]), axis=1)
    assert check.value.tolist() == pytest.approx(expected.statistic)
    assert check.p_value.tolist() == pytest.approx(expected.pvalue)


def test_an_empty_arm_fails_sample_ratio():
    latest = history(World(people([100, 100, 0]), weights=(1 / 3,) * 3), "sample_ratio").iloc[-1]
    assert (latest.status, latest.value) == ("fail", pytest.approx(100))
    assert "c has 0 units for 67 expected" in latest.message


def test_verdicts_are_invalid_on_just_the_days_that_sample_ratio_fails():
    units = pd.concat([people([1000, 1000]), people([0, 600], seed=1).assign(day=5)], ignore_index=True)
    rows = rows_of(World(units, {"spend": PerUnit(amounts(units, [0, 0.3]), "primary", margin=0.1)}))
    whole = rows.query("kind == 'result' and dimension == 'all'")
    assert whole.verdict.tolist() == ["better"] * 5 + ["invalid"] * 2
    assert whole.margin_holds.tolist() == [True] * 5 + [False] * 2
    assert "sample_ratio" in whole.message.iloc[-1]
    assert set(rows.query("kind == 'result' and day == 6").verdict) == {"invalid"}
    assert rows.query("kind == 'insight'").empty


def test_multiple_variants_warns_from_one_percent_of_the_smallest_arm():
    units = people([1800, 200]).assign(day=0)
    check = history(World(units, weights=(0.9, 0.1), left_out=[(1, 0, 1, 1), (1, -1, 3, 1)]), "multiple_variants")
    assert check.value.tolist() == [0, 1, 1, 2, 2, 2, 2]
    assert check.status.tolist() == ["ok"] * 3 + ["warn"] * 4


def test_unknown_variants_are_named():
    latest = history(World(people([50, 50]), left_out=[(2, -1, 2, 3)]), "unknown_variants").iloc[-1]
    assert (latest.status, latest.value) == ("warn", 3)
    assert "The table has 'B'; the experiment declares 'a' and 'b'" in latest.message


def test_no_assignments_fails_until_a_unit_enters():
    check = history(World(people([5, 5]).assign(day=2), left_out=[(2, -1, 1, 4)]), "no_assignments")
    assert check.status.tolist() == ["fail"] * 2 + ["ok"] * 5
    assert "key" in check.message[0]
    assert "left out" in check.message[1]


def test_an_experiment_without_units_is_invalid_and_incomplete():
    row = summary(World(people([0, 0])))
    assert (row.decision, row.status, row.units, row.is_complete) == ("invalid", "fail", 0, False)


@pytest.mark.parametrize(("role", "status"), [("primary", "fail"), ("guardrail", "fail"), ("secondary", "warn")])
def test_no_facts_matched_from_the_first_unit_to_the_first_row(role, status):
    units = people([50, 50]).assign(day=np.arange(100) % 6 + 1)
    check = history(World(units, {"x": PerUnit(1.0 * (units.day > 3).to_numpy(), role)}), "no_facts_matched", "x")
    assert check.status.tolist() == ["ok", status, status, status, "ok", "ok", "ok"]


def test_no_facts_matched_in_a_denominator():
    world = World(people([50, 50]), {"x": PerUnit(np.ones(100), "primary", denominator_column=95)})
    latest = history(world, "no_facts_matched", "x").iloc[-1]
    assert (latest.status, latest.value) == ("fail", 100)
    assert "the denominator of x" in latest.message


def test_dimension_balance_is_scipys_test_and_names_the_slice():
    units = people([1500, 1500])
    units.loc[(units.arm == 1) & (units.index % 5 == 0), "platform"] = "ios"
    latest = history(World(units), "dimension_balance", "platform").iloc[-1]
    expected = stats.chi2_contingency(pd.crosstab(units.arm, units.platform))
    assert (latest.status, latest.value, latest.p_value) == ("fail", *map(pytest.approx, expected[:2]))
    assert f"ios is {(units.platform[units.arm == 1] == 'ios').mean():.1%} of b" in latest.message


def test_rare_slices_are_tested_as_one():
    counts = np.array([[500, 400, 4, 3, 1, 2], [480, 430, 0, 2, 3, 1]], float)
    pooled = stats.chi2_contingency(np.column_stack([counts[:, :2], counts[:, 2:].sum(1)]))
    assert np.ravel(independence(counts[:, :, None])) == pytest.approx(pooled[:2])


def test_one_rare_unit_in_a_small_arm_is_no_imbalance():
    assert independence(np.array([[4875, 4875, 0], [125, 125, 1]], float)[:, :, None])[1] == pytest.approx(1)


def test_pre_period_balance_warns_of_the_metric_and_arm_that_differed():
    units = people([800, 800, 800])
    values = amounts(units, [0, 0, 0])
    before = amounts(units, [0, 0, 0.1], seed=2)
    metrics = {"even": PerUnit(values, before=values), "uneven": PerUnit(values, before=before), "new": PerUnit(values)}
    rows = rows_of(World(units, metrics, weights=(1 / 3,) * 3))
    latest = rows.query("check_name == 'pre_period_balance' and day == 6").set_index("subject")
    assert latest.status.to_dict() == {"even": "ok", "uneven": "warn"}
    assert latest.value["uneven"] == pytest.approx(before[units.arm == 2].mean() - before[units.arm == 0].mean())
    assert " in c against " in latest.message["uneven"]


def test_one_huge_value_is_no_fault_of_logging():
    log = Shop().log(np.random.default_rng(0))
    counts = (log.arm[log.orders.unit] == 1) & (log.orders.time > log.entry[log.orders.unit])
    log.orders.amount[counts.argmax()] = 1e9
    assert not last_morning(log).troubled
