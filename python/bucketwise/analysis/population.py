"""Checks on who was assigned and whether their facts were found. Every array is over days."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.special import chdtrc

from bucketwise.analysis.checks import FAIL, WARN, Check
from bucketwise.analysis.experiment import Experiment, Metric
from bucketwise.analysis.sums import IN_SEVERAL_VARIANTS, IN_UNKNOWN_VARIANT, UNITS, Sums
from bucketwise.analysis.wording import counted, listed

SAMPLE_RATIO_ALPHA = 0.001
TOLERATED_MIXED_SHARE = 0.01


def population_checks(sums: Sums) -> Iterator[Check]:
    """The checks on the whole population, which must be the first slice of `sums`."""
    experiment = sums.experiment
    units = _running_total(sums, UNITS)
    mixed, unknown = sums.left_out(IN_SEVERAL_VARIANTS), sums.left_out(IN_UNKNOWN_VARIANT)
    yield no_assignments(units.sum(0), mixed + unknown)
    yield sample_ratio(experiment, units)
    yield multiple_variants(mixed, units)
    yield unknown_variants(experiment, unknown)
    for metric in experiment.shown_metrics:
        yield no_facts_matched(sums, metric)


def no_assignments(units: np.ndarray, left_out: np.ndarray) -> Check:
    def detail(day: int) -> str:
        if left_out[day]:
            return "Every assigned unit was left out. See unknown_variants and multiple_variants."
        return (
            "No unit has been assigned. Check that the experiment's key is spelt as in the assignment table, "
            "that its dates are right, and that the table is being loaded."
        )

    return Check("no_assignments", "all", FAIL * (units == 0), units, detail)


def sample_ratio(experiment: Experiment, units: np.ndarray) -> Check:
    """Pearson's chi-square of the arms' sizes against their weights."""
    expected = np.outer(experiment.weights, units.sum(0))
    with np.errstate(all="ignore"):
        chi_square = ((units - expected) ** 2 / expected).sum(0)
    p_value = chdtrc(len(units) - 1, chi_square)

    def detail(day: int) -> str:
        sizes = "; ".join(
            f"{name} has {counted(units[arm, day], 'unit')} for {expected[arm, day]:,.0f} expected"
            for arm, name in enumerate(experiment.arms)
        )
        if experiment.unknown_variants and not units[:, day].all():
            advice = f"The table has {listed(map(repr, experiment.unknown_variants))}: correct the names in `variants`."
        else:
            advice = (
                "If split_drift passes and the weights in `variants` are not those that were served, correct them. "
                "Otherwise find where one arm loses or gains units, correct that and start again."
            )
        return f"The arms' sizes do not fit their weights ({sizes}). {advice}"

    return Check("sample_ratio", "all", FAIL * (p_value < SAMPLE_RATIO_ALPHA), chi_square, detail, p_value)


def multiple_variants(mixed: np.ndarray, units: np.ndarray) -> Check:
    def detail(day: int) -> str:
        return (
            f"Left out for being in more than one variant: {counted(mixed[day], 'unit')}, beside "
            f"{units[:, day].min():,.0f} in the smallest arm. Check that assignment is stable for a unit. "
            "If the weights changed, define each stage as an experiment of its own."
        )

    is_many = (mixed > 0) & (mixed / TOLERATED_MIXED_SHARE >= units.min(0))
    return Check("multiple_variants", "all", WARN * is_many, mixed, detail)


def unknown_variants(experiment: Experiment, unknown: np.ndarray) -> Check:
    def detail(day: int) -> str:
        return (
            f"Left out for being in an undeclared variant: {counted(unknown[day], 'unit')}. The table has "
            f"{listed(map(repr, experiment.unknown_variants))}; the experiment declares "
            f"{listed(map(repr, experiment.arms))}. Correct `variants`, or filter those rows out with `where`."
        )

    return Check("unknown_variants", "all", WARN * (unknown > 0), unknown, detail)


def no_facts_matched(sums: Sums, metric: Metric) -> Check:
    """A formula is as empty as its emptiest operand. An empty part of a sum only warns, since it may be rare."""
    operands = sums.experiment.inputs(metric)

    def has_any(columns: Iterable[int]) -> np.ndarray:
        return np.all([sums.daily(column)[:, 0].any(0).cumsum() for column in columns], axis=0)

    rows = np.min([_running_total(sums, operand.rows_column).sum(0) for operand in operands], axis=0)
    has_units = has_any(operand.units_column for operand in operands)
    is_unmatched = (rows == 0) | ~has_any(operand.denominator_column for operand in operands)
    addends = [(name, has_any([column])) for operand in operands for name, column in operand.addends]
    lacks_addend = ~np.all([is_matched for _, is_matched in addends], axis=0)

    # Waiting will not help once the planned end has come.
    experiment = sums.experiment
    is_never_joined = ~has_units & (experiment.days == experiment.planned_last_day) & _running_total(sums, UNITS).any(0)

    def detail(day: int) -> str:
        if is_never_joined[day]:
            return (
                f"The window of {metric.name} had not closed for any unit by the planned end. "
                "Set `enrol_until` to the last day of entry, and a later `end`, by the window's length."
            )
        if is_unmatched[day]:
            sources, target = metric.details["facts"], f"the denominator of {metric.name}" if rows[day] else metric.name
        else:
            sources, target = sorted({name for name, is_matched in addends if not is_matched[day]}), metric.name
        return (
            f"No row of {listed(sources)} counts toward {target} in any arm. Check that the fact has the same unit ids "
            "as the assignments, that its rows come after them, and the observation's `where`."
        )

    status = np.where(is_unmatched, FAIL if metric.decides else WARN, WARN * lacks_addend)
    return Check("no_facts_matched", metric.name, (has_units | is_never_joined) * status, rows, detail)


def _running_total(sums: Sums, column: int) -> np.ndarray:
    """Over (arm, day), for the whole population."""
    return sums.running(column)[:, 0]
