"""Finds the days on which a table that normally has rows has none, and whether the last day is all there."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from statistics import median

import numpy as np

from bucketwise.analysis.checks import FAIL, WARN, Check
from bucketwise.analysis.experiment import Coverage, Experiment, date_of
from bucketwise.analysis.wording import counted, listed

# Rows that arrive at random stay away by chance, where this many are expected, less than once in a thousand times.
TELLING_ROWS = 7
# A false alarm at the end passes when rows resume. One in the past would stay for good, so it takes more evidence.
TELLING_ROWS_ONCE_RESUMED = 10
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
    in_utc: bool = False


def data_gaps(experiment: Experiment) -> tuple[list[Check], bool]:
    """A check for each table with times, and whether the experiment's data is all there at its end."""
    tables: dict[tuple[str, str], dict[int, Coverage]] = {}
    # Assignment tables that hold only other experiments play no part, unless none holds this one.
    own = {row.subject for row in experiment.coverage if row.kind == "key"}
    for row in experiment.coverage:
        is_read = row.kind == "fact" or (row.kind == "assignment" and (row.subject in own or not own))
        if is_read and row.day is not None:
            tables.setdefault((row.kind, row.subject), {})[row.day] = row
    essential = {fact for metric in experiment.metrics.values() if metric.decides for fact in metric.details["facts"]}
    # A loader that stopped before the first day read leaves no days to compare with.
    is_complete = essential <= {row.subject for row in experiment.coverage if row.kind == "fact"}
    checks = []
    for (kind, name), days in sorted(tables.items()):
        last_day = experiment.last_day
        if kind == "assignment" and experiment.enrol_last_day is not None:
            last_day = min(last_day, experiment.enrol_last_day)
        gaps = list(find_gaps({day: row.row_count for day, row in days.items()}, last_day))
        in_utc = [row for row in experiment.coverage if (row.kind, row.subject) == (f"utc_{kind}", name)]
        gaps = sorted([*gaps, *hidden_gaps(in_utc, days, last_day)], key=lambda gap: gap.days)
        is_cut = experiment.has_ended and last_day == experiment.last_day and stops_early(days, last_day)
        is_complete &= not is_cut and all(gap.days[-1] < experiment.last_day for gap in gaps)
        checks.append(_check(experiment, kind, name, gaps, is_cut, kind == "fact" and name in essential))
    return checks, is_complete


def find_gaps(row_counts: dict[int, int], last_day: int) -> Iterator[Gap]:
    """Days before the table's first are no gap. A single day's load, or a handful of rows, shows no habit."""
    if len(row_counts) < 2 or sum(row_counts.values()) < TELLING_ROWS:
        return
    span = range(min(row_counts), last_day + 1)
    silences = [list(days) for has_rows, days in groupby(span, row_counts.__contains__) if not has_rows]
    # A week of silence is no weekly pattern, so it is not taken as normal until it has been judged.
    outages = {day for silence in silences if len(silence) >= 7 for day in silence}
    for silence in silences:
        outages.update(silence)
        normal = {day: row_counts.get(day, 0) for day in span if day not in outages}
        has_resumed = silence[-1] < last_day
        expected = np.cumsum(_expected_rows(normal, silence, has_resumed))
        if expected[-1] >= (TELLING_ROWS_ONCE_RESUMED if has_resumed else TELLING_ROWS):
            yield Gap(silence, silence[np.searchsorted(expected, TELLING_ROWS)])
        else:
            outages.difference_update(silence)


def hidden_gaps(utc_days: Sequence[Coverage], local_days: Container[int], last_day: int) -> Iterator[Gap]:
    """Empty UTC days that leave no local day empty. The last UTC day is cut short, so it is not judged."""
    row_counts = {row.day: row.row_count for row in utc_days if row.day is not None}
    for gap in find_gaps(row_counts, last_day - 1):
        if all(day in local_days for day in range(gap.days[0] - 1, gap.days[-1] + 2)):
            yield replace(gap, in_utc=True)


def _expected_rows(normal: dict[int, int], silence: list[int], has_resumed: bool) -> list[float]:
    """For each empty day, a typical recent day's rows, or that weekday's if it usually has fewer."""
    typical = median([count for day, count in normal.items() if day < silence[0]][-RECENT_DAYS:])
    # With no other weekend to go by, a table that is empty for exactly one is taken to rest at weekends.
    if_unseen = 0 if has_resumed and [date_of(day).weekday() for day in silence] == WEEKEND else typical
    weekdays = [[count for day, count in normal.items() if day % 7 == weekday] for weekday in range(7)]
    return [min(typical, median(weekdays[day % 7]) if weekdays[day % 7] else if_unseen) for day in silence]


def stops_early(days: dict[int, Coverage], last_day: int) -> bool:
    """Whether the last day's rows end so much sooner than usual that the loader must have stopped."""
    earlier = [days[day] for day in range(last_day - RECENT_DAYS, last_day) if day in days]
    if last_day not in days or not earlier:
        return False
    usual = median(row.silent_seconds for row in earlier)
    if last_day - 7 in days:  # Some weekdays close early.
        usual = max(usual, days[last_day - 7].silent_seconds)
    excess = days[last_day].silent_seconds - usual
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
        spans = [_span(gap, days[index]) for gap in gaps if gap.evident_on <= days[index]]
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


def _span(gap: Gap, today: int) -> str:
    first, last = gap.days[0], min(gap.days[-1], today)
    return (str(date_of(first)) if first == last else f"{date_of(first)} to {date_of(last)}") + " UTC" * gap.in_utc


def expired_days(experiment: Experiment) -> Iterator[Check]:
    """A check for each metric that was added or changed after some of its rows had expired."""
    for metric in experiment.shown_metrics:
        if last_day := experiment.lacks_until(metric):
            detail = (
                f"{metric.name} counts only from {date_of(last_day + 1)}, because earlier rows had expired when it was "
                "added or changed. Restore them, undo the change, or take the metric out of this experiment."
            )
            missing = np.minimum(experiment.days, last_day) - experiment.first_day + 1
            status = np.full(len(missing), FAIL if metric.decides else WARN)
            yield Check("expired_days", metric.name, status, missing, partial(_always, detail))


def _always(detail: str, day: int) -> str:
    return detail
