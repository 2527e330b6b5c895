"""What insights report. How often they fire is the calibration's part."""

import numpy as np
import pytest

from benchmarks.calibrate.insights import countries, trend, whale
from benchmarks.calibrate.worlds import Units, conversion, sliced
from bucketwise import stats
from stats.samples import LAST_DAY, comparison


@pytest.mark.parametrize(
    ("early", "late", "kind"),
    [(0.2, 0, "fading_lift"), (-0.2, -0.1, "fading_lift"), (0.1, -0.2, "fading_lift"), (0.1, 0.3, "growing_lift")],
)
def test_a_trend_gives_both_lifts(early, late, kind):
    arms = list(trend(lambda day, entry: np.where(day < 7, early, late), enrol_days=1)(np.random.default_rng(0)))
    (insight,) = stats.find_insights([comparison(*arms, is_plain=True)], stats.Design())
    assert (insight.kind, insight.split_day) == (kind, 7)
    control, variant = (np.diff(arm.numerator[0, [6, 13]].sum(axis=1), prepend=0) for arm in arms)
    assert [insight.other_lift, insight.lift] == pytest.approx(variant / control - 1)
    assert stats.find_insights([comparison(*arms, is_plain=False)], stats.Design()) == []


def test_a_ratio_can_fade():
    rng = np.random.default_rng(0)
    views, units = rng.poisson(50, (2, 1, 8, 200)), np.full((1, 8, 200), 10.0)
    clicks = rng.binomial(views, 0.2 * np.reshape([[1] * 8, [1.2] * 4 + [1] * 4], (2, 1, 8, 1)))
    arms = (stats.Ratio(1.0 * x.cumsum(1), 1.0 * y.cumsum(1), units) for x, y in zip(clicks, views, strict=True))
    (insight,) = stats.find_insights([comparison(*arms, is_plain=True)], stats.Design())
    assert (insight.other_lift, insight.lift) == pytest.approx((0.2, 0), abs=0.05)


def test_the_slice_that_differs_stands_out():
    arms = countries(conversion, (8000, 8000), [0.1, 0.1, 0.6, 0.1, 0.1], np.random.default_rng(0))
    insight = min(stats.find_differing_slices([comparison(*arms)]), key=lambda found: found.p_value)
    assert insight.slice == 3
    assert (insight.lift, insight.other_lift) == pytest.approx((0.6, 0.1), abs=0.15)


def test_a_slice_of_rows_is_set_against_the_other_rows_of_all_units():
    rng = np.random.default_rng(0)

    def arm(rates):
        units = Units(rng, 5000)
        parts = sliced([units.per_unit(rng.poisson(rate, 5000)) for rate in rates])
        return stats.Ratio(parts.numerator, None, units.counts.repeat(3, axis=0))

    first, _ = stats.find_differing_slices([comparison(arm([1, 2]), arm([1.5, 2]), splits_units=[True, False, False])])
    assert (first.lift, first.other_lift) == pytest.approx((0.5, 0), abs=0.06)


@pytest.mark.parametrize(("lift", "spend", "without"), [(0.1, 600, "better"), (0.042, 50, "inconclusive")])
def test_a_decisive_bucket_is_located(lift, spend, without):
    control, variant = whale(lift, spend, np.random.default_rng(1))
    (insight,) = stats.find_insights([comparison(control, variant)], LAST_DAY)
    assert (insight.kind, insight.in_control, insight.verdict_without) == ("decisive_bucket", False, without)
    assert insight.bucket == variant.numerator.argmax()
    rest = np.delete(variant.numerator, insight.bucket).sum() / np.delete(variant.units, insight.bucket).sum()
    assert insight.other_lift == pytest.approx(rest - 1)
