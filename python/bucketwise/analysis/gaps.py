"""Finds the days on which a table that normally has rows has none, and whether the last day is all there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import median

import numpy as np

from bucketwise.analysis.checks import FAIL, WARN, Check
from bucketwise.analysis.experiment import Coverage, Experiment, date_of
from bucketwise.analysis.wording import counted, listed

# Rows that arrive at random stay away by chance, where this many are expected, less than once in a thousand times.
TELLING_ROWS = 7
RECENT_DAYS = 14
# How much sooner than usual the last day's rows may stop.
TOLERATED_SILENCE_SECONDS = 2 * 3600
SECONDS_A_DAY = 86_400
WEEKEND = [5, 6]


@dataclass(frozen=True)
class Gap:
    """Consecutive empty days. `evident_on` is the first on which chance no longer explains them."""

    days: list[int]
    evident_on: int


def data_gaps(experiment: Experiment) -> tuple[list[Check], bool]:
    """A check for each table with times, and whether the experiment's data is all there at its end."""
    tables: dict[tuple[str, str], dict[int, Coverage]] = {}
    for row in experiment.coverage:
        if row.day is not None:
            tables.setdefault((row.kind, row.subject), {})[row.day] = row
    essential = {fact for metric in experiment.metrics.values() if metric.decides for fact in metric.details["facts"]}
    # A loader that stopped before the first day read leaves no days to compare with.
    is_complete = essential <= {row.subject for row in experiment.coverage if row.kind == "fact"} and any(
        row.kind == "assignment" for row in experiment.coverage
    )
    checks = []
    for (kind, name), days in sorted(tables.items()):
        last_day = experiment.last_day
        if kind == "assignment" and experiment.enrol_last_day is not None:
            last_day = min(last_day, experiment.enrol_last_day)
        gaps = list(find_gaps({day: row.row_count for day, row in days.items()}, last_day))
        is_cut = experiment.has_ended and last_day == experiment.last_day and stops_early(days, last_day)
        is_complete &= not is_cut and all(gap.days[-1] < experiment.last_day for gap in gaps)
        checks.append(_check(experiment, kind, name, gaps, is_cut, kind == "fact" and name in essential))
    return checks, is_complete


def find_gaps(row_counts: dict[int, int], last_day: int) -> Iterator[Gap]:
    """Days before the table's first are no gap, and one day of rows is a single load rather than a habit."""
    if len(row_counts) < 2:
        return
    span = range(min(row_counts), last_day + 1)
    silences = [list(days) for has_rows, days in groupby(span, row_counts.__contains__) if not has_rows]
    # A week of silence is no weekly pattern, so it says nothing about what is normal.
    normal = {day: row_counts.get(day, 0) for day in span}
    for day in (day for silence in silences if len(silence) >= 7 for day in silence):
        del normal[day]
    for silence in silences:
        others = {day: count for day, count in normal.items() if day not in silence}
        typical = median([count for day, count in others.items() if day < silence[0]][-RECENT_DAYS:])
        is_weekend = [date_of(day).weekday() for day in silence] == WEEKEND and silence[-1] < last_day
        expected = []
        for day in silence:
            same_weekday = [count for other, count in others.items() if (other - day) % 7 == 0]
            expected.append(min(typical, median(same_weekday or [0 if is_weekend else typical])))
        telling = np.flatnonzero(np.cumsum(expected) >= TELLING_ROWS)
        if telling.size:
            yield Gap(silence, silence[telling[0]])
            normal = others


def stops_early(days: dict[int, Coverage], last_day: int) -> bool:
    """Whether the last day's rows end so much sooner than usual that the loader must have stopped."""
    earlier = [days[day] for day in range(last_day - RECENT_DAYS, last_day) if day in days]
    if last_day not in days or not earlier:
        return False
    week_before = [row.silent_seconds for row in earlier if (last_day - row.day) % 7 == 0]  # type: ignore[operator]
    excess = days[last_day].silent_seconds - max([median(row.silent_seconds for row in earlier), *week_before])
    missing_rows = median(row.row_count for row in earlier) * excess / SECONDS_A_DAY
    return excess > TOLERATED_SILENCE_SECONDS and missing_rows >= TELLING_ROWS


def _check(
    experiment: Experiment, kind: str, name: str, gaps: Sequence[Gap], is_cut: bool, is_essential: bool
) -> Check:
    days = experiment.days
    status, missing = np.zeros(len(days), int), np.zeros(len(days))
    status[-1] = WARN * is_cut
    for gap in gaps:
        is_evident = days >= gap.evident_on
        is_fatal = is_essential & (np.minimum(days, gap.days[-1]) >= experiment.first_day)
        status = np.maximum(status, is_evident * np.where(is_fatal, FAIL, WARN))
        missing += is_evident * np.searchsorted(gap.days, days, side="right")

    def detail(index: int) -> str:
        spans = [_span(gap.days[0], min(gap.days[-1], days[index])) for gap in gaps if gap.evident_on <= days[index]]
        if not spans:
            return (
                f"The rows of {name} stop hours sooner than usual on {date_of(days[index])}, the last day. "
                "Load the rest of that day; the experiment will not freeze until then."
            )
        otherwise = ", or set `enrol_until` if assignment ended on purpose" if kind == "assignment" else ""
        return (
            f"{name} normally has rows, but has none for {counted(missing[index], 'day')} ({listed(spans)}). "
            f"Load the missing days and build again{otherwise}."
        )

    return Check("data_gap", name, status, missing, detail)


def _span(first: int, last: int) -> str:
    return str(date_of(first)) if first == last else f"{date_of(first)} to {date_of(last)}"
