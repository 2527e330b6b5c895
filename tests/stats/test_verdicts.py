"""Daily looks, families and margins."""

import numpy as np
import pytest
import scipy.stats

from benchmarks.calibrate.worlds import Units, conversion, correlated, sliced
from bucketwise import stats
from stats.samples import LAST_DAY, comparison, converts, ratio, row

DESIGNS = [stats.Design(), stats.Design(planned_days=14), stats.Design(planned_days=14, stopped_early=True)]


def fortnight(seed, rate):
    rng = np.random.default_rng(seed)
    return sliced([conversion(Units(rng, 4000, 14), rate) for _ in range(2)])


def adjusted(comparisons):
    columns = stats.analyse(comparisons, LAST_DAY)
    return columns["p_adjusted"][:, 0], columns["p_value"][:, 0]


@pytest.mark.parametrize("design", DESIGNS)
def test_a_past_day_does_not_depend_on_later_days(design):
    pairs = [(fortnight(seed, 0.1), fortnight(seed + 10, 0.14)) for seed in range(3)]

    def until(day):
        cut = ([arm.map(lambda sums: sums[:, :day]) for arm in pair] for pair in pairs)
        return stats.analyse((comparison(*pair, margin=0.01) for pair in cut), design)

    whole = until(14)
    for name, column in until(9).items():
        if name != "normality_p_value":
            np.testing.assert_allclose(column, whole[name][:, :9], rtol=1e-9, err_msg=name)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_sequential_interval_agrees_with_a_lone_verdict(design):
    columns = stats.analyse([comparison(fortnight(1, 0.1), fortnight(2, 0.135))], design)
    is_better = columns["verdict"][0] == stats.VERDICTS.index("better")
    assert 0 < is_better.sum() < 14
    assert ((columns["sequential_low"][0] > 0) == is_better).all()
    assert not (columns["sequential_low"] >= columns["lift_low"]).any()


def test_alpha_is_never_overspent_and_is_kept_for_the_planned_end():
    open_ended, planned, stopped = DESIGNS
    assert 0.99 < open_ended.alpha_shares(10_000).sum() < 1
    assert planned.alpha_shares(14).sum() == pytest.approx(1)
    assert planned.alpha_shares(14)[-1] > 0.9
    assert stopped.alpha_shares(14).sum() == pytest.approx(0.1)


def test_a_small_arm_that_missed_the_rare_events_is_not_worse():
    result = row(converts(78, 39_000), converts(0, 1000))
    assert result["p_value"] < 1e-9
    assert result["verdict"] == "inconclusive"
    assert stats.balance_p_value(converts(78, 39_000), converts(0, 1000)).item() == pytest.approx(0.16, abs=0.04)


def test_copies_of_a_primary_metric_cost_nothing_but_unrelated_ones_do():
    rng = np.random.default_rng(0)
    control, variant = (correlated(Units(rng, 5000), 5, 0, shift) for shift in (0, 0.06))
    copies, p_values = adjusted([comparison(control[0], variant[0])] * 10)
    assert copies == pytest.approx(p_values, rel=0.01)
    unrelated, p_values = adjusted(map(comparison, control, variant))
    assert unrelated.min() == pytest.approx(5 * p_values.min(), rel=0.03)


def test_variants_share_only_the_noise_of_control():
    control, variant = converts(500, 5000), converts(580, 5000)
    p_adjusted, p_values = adjusted(comparison(control, variant, variant_name=name) for name in "bc")
    z = scipy.stats.norm.isf(p_values[0] / 2)
    dunnett = 1 - scipy.stats.multivariate_normal(cov=[[1, 0.47], [0.47, 1]]).cdf([z, z], lower_limit=[-z, -z])
    assert p_adjusted == pytest.approx(dunnett, rel=0.02)


def test_slices_and_other_roles_cannot_hide_a_guardrail():
    def last_day(seed, rate):
        return fortnight(seed, rate).map(lambda sums: sums[:, -1:])

    harmed = comparison(last_day(0, 0.1), last_day(1, 0.085), "guardrail")
    others = [comparison(last_day(2, 0.1), last_day(3, 0.1), role) for role in ("primary", "secondary", "secondary")]
    p_adjusted, p_values = adjusted([harmed, *others])
    assert p_adjusted[[0, 3]] == pytest.approx(p_values[[0, 3]])
    rest = np.delete(np.arange(12), [0, 3])
    assert p_adjusted[rest] == pytest.approx(scipy.stats.false_discovery_control(p_values[rest]))


@pytest.mark.parametrize("higher_is_better", [True, False])
@pytest.mark.parametrize("baseline", [10, -10])
def test_a_margin_holds_where_the_one_sided_bound_clears_it(higher_is_better, baseline):
    noise = np.random.default_rng(0).standard_normal((2, 2000))
    arms = [ratio(baseline + arm) for arm in noise]
    one_sided = row(*arms, stats.Design(alpha=0.1))
    harm = -one_sided["lift_low"] if higher_is_better else one_sided["lift_high"]
    for margin, design, holds in (1.01, LAST_DAY, True), (0.99, LAST_DAY, False), (1.01, DESIGNS[1], False):
        assert row(*arms, design, margin=margin * harm, higher_is_better=higher_is_better)["margin_holds"] == holds


@pytest.mark.parametrize(("units", "holds"), [(100, False), (1000, True)])
def test_a_perfect_record_proves_a_margin_only_with_enough_units(units, holds):
    assert row(converts(units, units), converts(units, units), margin=0.01)["margin_holds"] == holds


@pytest.mark.parametrize("design", DESIGNS[:2])
def test_each_day_spends_its_part_of_alpha_by_scipys_multivariate_normal(design):
    """Units enter evenly and act once, so the days' correlation is known."""
    rng = np.random.default_rng(0)
    arms = [correlated(Units(rng, 50_000, 14), 1, 0)[0] for _ in range(2)]
    columns = stats.analyse([comparison(*arms)], design)
    lift, low = columns["lift"][0], columns["sequential_low"][0]
    boundaries = (lift - low) / (columns["diff_se"][0] / columns["control_mean"][0])
    days = np.arange(1, 15)
    correlation = np.sqrt(np.minimum.outer(days, days) / np.maximum.outer(days, days))
    for day in 7, 14:
        paths = scipy.stats.multivariate_normal(cov=correlation[:day, :day], seed=0)
        crossed = 1 - paths.cdf(boundaries[:day], lower_limit=-boundaries[:day])
        spent = (day / 14) ** 3 if design.planned_days else day / (day + 14)
        assert crossed == pytest.approx(0.05 * spent, rel=0.1)
