"""Bucket statistics agree with those of the units behind them. Standard errors from 400 buckets vary by about 4%."""

import numpy as np
import pytest
import statsmodels.api as sm

from benchmarks.calibrate.worlds import Units, quantile
from bucketwise import stats
from stats.samples import ratio, row

A, B = {"metric": "a"}, {"metric": "b"}


def visitors(seed, size, lift=0.0):
    """Clicks and views of each unit, during the experiment and before it."""
    rng = np.random.default_rng(seed)
    appetite, rate = rng.gamma(2, 5, size), rng.beta(2, 4, size) / 2
    views, pre_views = rng.poisson(appetite, (2, size))
    return rng.binomial(views, rate * (1 + lift)), views, rng.binomial(pre_views, rate), pre_views


def per_unit_scores(x, y):
    return x.sum() / y.sum() + (x - x.sum() / y.sum() * y) / y.mean()


def regress(outcomes, covariates=None):
    treated = np.repeat([0, 1], [len(arm) for arm in outcomes])
    columns = [treated, np.ones_like(treated)] + ([np.concatenate(covariates)] if covariates else [])
    fit = sm.OLS(np.concatenate(outcomes), np.transpose(columns)).fit(cov_type="HC1")
    return fit.params[0], fit.bse[0]


@pytest.mark.parametrize("sizes", [(20_000, 20_000), (36_000, 4000)])
@pytest.mark.parametrize("is_per_unit", [True, False])
def test_cuped_and_ratios_match_a_regression(sizes, is_per_unit):
    units = [visitors(1, sizes[0]), visitors(2, sizes[1], lift=0.05)]
    if is_per_unit:
        result = row(*(ratio(x, None, pre_x) for x, _, pre_x, _ in units))
        outcomes, covariates = [arm[0] for arm in units], [arm[2] for arm in units]
    else:
        result = row(*(ratio(*arm) for arm in units))
        outcomes, covariates = ([per_unit_scores(*arm[part]) for arm in units] for part in (np.s_[:2], np.s_[2:]))
    (raw, raw_se), (adjusted, se) = regress(outcomes), regress(outcomes, covariates)
    assert result["raw_diff"] == pytest.approx(raw)
    assert result["diff"] == pytest.approx(adjusted, abs=0.2 * se)
    assert (result["raw_diff_se"], result["diff_se"]) == pytest.approx((raw_se, se), rel=0.12)
    assert result["variance_reduction"] == pytest.approx(1 - (se / raw_se) ** 2, abs=0.1)
    assert result["std"] == pytest.approx(outcomes[1].std(), rel=0.15)


def test_cuped_removes_a_chance_imbalance():
    before = np.random.default_rng(0).normal([[10], [11]], 1, (2, 2000))
    result = row(*(ratio(2 * arm + np.resize([-0.1, 0.1], 2000), None, arm) for arm in before))
    assert (result["raw_diff"], result["diff"]) == pytest.approx((2, 0), abs=0.1)


@pytest.mark.parametrize("pre_denominator", [None, np.zeros(500), np.eye(500)[0]])
def test_no_history_adjusts_nothing(pre_denominator):
    result = row(*(ratio(*visitors(seed, 500)[:2], np.zeros(500), pre_denominator) for seed in (1, 2)))
    assert (result["diff"], result["diff_se"]) == (result["raw_diff"], result["raw_diff_se"])
    assert np.isnan(result["variance_reduction"])


@pytest.mark.parametrize(
    ("postfix", "same_as"),
    [
        ([A, 0.3, B, "*", "-"], lambda a, b, pre_a, pre_b: (a - 0.3 * b, None, pre_a - 0.3 * pre_b)),
        ([A, "neg", 2, "/", B, "+"], lambda a, b, pre_a, pre_b: (b - a / 2, None, pre_b - pre_a / 2)),
        ([A, B, "/"], lambda *columns: columns),
        ([A, B, "/", B, "*"], lambda a, b, pre_a, pre_b: (a, None, pre_a)),
    ],
)
def test_a_formula_equals_the_metric_that_it_spells(postfix, same_as):
    units = visitors(1, 3000), visitors(2, 3000, lift=0.05)
    inputs = [{"a": ratio(a, None, pre_a), "b": ratio(b, None, pre_b)} for a, b, pre_a, pre_b in units]
    result, expected = row(*(stats.Formula(postfix, arm) for arm in inputs)), row(*(ratio(*same_as(*u)) for u in units))
    for name in "mean", "std", "diff", "diff_se", "lift_low", "mw_p_value", "variance_reduction", "p_value":
        assert result[name] == pytest.approx(expected[name]), name


@pytest.mark.parametrize("q", [0.5, 0.9])
def test_quantile_error_matches_a_bootstrap_of_units(q):
    rng = np.random.default_rng(0)
    times = np.exp(rng.standard_normal((2, 4000, 1)) + 0.5 * rng.standard_normal((2, 4000, 5)))
    who = np.repeat(np.arange(4000), 5)
    result = row(*(quantile(Units(rng, 4000), q, arm.ravel(), who, 0 * who) for arm in times))
    resampled = [[np.quantile(arm[rng.integers(4000, size=4000)], q) for arm in times] for _ in range(300)]
    assert result["diff_se"] == pytest.approx(np.diff(resampled).std(), rel=0.15)


def test_the_std_of_a_share_is_exact():
    arms = np.random.default_rng(3).random((2, 3000)) < 0.45
    result = row(*(ratio(arm.astype(float)) for arm in arms), is_share=True)
    assert (result["control_std"], result["std"]) == pytest.approx(tuple(arms.std(axis=1, ddof=1)))
