"""Verdicts for one experiment, allowing for daily looks and many comparisons."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np

from bucketwise.stats.columns import Columns, describe, rank_test
from bucketwise.stats.design import Comparison, Design
from bucketwise.stats.difference import Difference
from bucketwise.stats.evidence import Evidence, weigh
from bucketwise.stats.families import false_discovery, step_down
from bucketwise.stats.linear import Array

VERDICTS = ("too_few_data", "better", "worse", "inconclusive")
FAMILY_WISE_ROLES = ("primary", "guardrail")
MOST_WAITING = 4  # rank tests, each of which holds its buckets


@dataclass(frozen=True)
class Claim:
    """The little that verdicts need of a comparison, so that its buckets can be let go."""

    role: str
    variant_name: str
    p_value: Array
    is_good: Array
    too_few_data: Array
    difference: Difference | None  # kept in family-wise roles, for the correlation between tests

    @staticmethod
    def of(comparison: Comparison, evidence: Evidence) -> Claim:
        difference, too_few_data = evidence.adjusted, evidence.too_few_data
        return Claim(
            comparison.role,
            comparison.variant_name,
            np.where(too_few_data | ~np.isfinite(difference.variance), np.nan, difference.cautious_p_value),
            comparison.good_sign * difference.value > 0,
            too_few_data,
            difference if comparison.role in FAMILY_WISE_ROLES else None,
        )


@np.errstate(all="ignore")
def analyse(comparisons: Iterable[Comparison], design: Design) -> Columns:
    """All result columns of one experiment, shaped (rows, days): the slices of each comparison in turn.

    What cannot be computed is NaN. `verdict` indexes VERDICTS and `reason` holds values of Reason.
    """
    columns, claims = _assess_all(comparisons, design)
    for column in columns.values():
        if column.dtype == float:
            column[np.isinf(column)] = np.nan
    columns["p_adjusted"], columns["verdict"] = judge(claims, design)
    return columns


def _assess_all(comparisons: Iterable[Comparison], design: Design) -> tuple[Columns, list[Claim]]:
    """The rank tests go to a second thread. They alone have steps long enough to gain from one."""
    parts, claims, rankings, degrees = [], [], [], []
    with ThreadPoolExecutor(1) as helper:
        for comparison in comparisons:
            rankings.append(helper.submit(rank_test, comparison))
            evidence = weigh(comparison)
            parts.append(describe(comparison, evidence, design))
            claims.append(Claim.of(comparison, evidence))
            degrees.append(evidence.raw.df)
            wait(rankings[-MOST_WAITING - 1 : -MOST_WAITING])
    for part, ranking, df in zip(parts, rankings, degrees, strict=True):
        part["mw_z"], part["mw_p_value"] = np.where(np.isnan(df), np.nan, ranking.result())
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}, claims


def judge(claims: Sequence[Claim], design: Design) -> tuple[Array, Array]:
    """Adjusted p-values and verdicts."""
    p_values = np.concatenate([claim.p_value for claim in claims])
    shares = design.alpha_shares(p_values.shape[1])
    whole_rows = whole_population_rows(claims)
    is_other = np.ones(len(p_values), bool)
    for role in FAMILY_WISE_ROLES:
        rows = whole_rows[[claim.role == role for claim in claims]]
        is_other[rows] = False
        if len(rows) > 1:
            correlation = _correlation([claim for claim in claims if claim.role == role])
            for day, share in enumerate(shares):
                p_values[rows, day] = step_down(p_values[rows, day], correlation[day], ceiling=share)
    p_values[is_other] = false_discovery(p_values[is_other])

    p_adjusted = np.minimum(p_values / shares, 1)
    is_significant = p_adjusted < design.alpha
    is_good = np.concatenate([claim.is_good for claim in claims])
    too_few_data = np.concatenate([claim.too_few_data for claim in claims])
    return p_adjusted, np.select([too_few_data, is_significant & is_good, is_significant], [0, 1, 2], 3)


def whole_population_rows(claims: Sequence[Claim]) -> Array:
    return np.cumsum([0, *(len(claim.p_value) for claim in claims[:-1])])


def _correlation(family: Sequence[Claim]) -> Array:
    """Between whole-population differences, (days, tests, tests). Different variants share only control's noise."""
    differences = [claim.difference for claim in family if claim.difference]
    control = np.stack([difference.control.residuals[0] for difference in differences], axis=1)
    variant = np.stack([difference.variant.residuals[0] for difference in differences], axis=1)
    names = np.array([claim.variant_name for claim in family])
    covariance = control @ control.swapaxes(1, 2) + (variant @ variant.swapaxes(1, 2)) * (names[:, None] == names)
    rounding = [
        np.broadcast_to(each.control.rounding_variance + each.variant.rounding_variance, each.value.shape)[0]
        for each in differences
    ]
    sd = np.sqrt(np.diagonal(covariance, axis1=1, axis2=2) + np.transpose(rounding))
    correlation = covariance / (sd[:, :, None] * sd[:, None, :])
    return np.where(np.eye(len(family)), 1, np.where(np.isfinite(correlation), correlation, 0))
