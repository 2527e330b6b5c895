"""The checks for rows that are missing from all arms alike."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import median

import numpy as np

from bucketwise.analysis.checks import FAIL, WARN, Check
from bucketwise.analysis.experiment import Coverage, Experiment, date_of
from bucketwise.analysis.volume import (
    RECENT_DAYS,
    TELLING_ROWS,
    Gap,
    find_gaps,
    late_beginning,
    odd_days,
    sudden_gaps,
)
from bucketwise.analysis.wording import counted, listed

# How much sooner than usual the last day's rows may stop.
TOLERATED_SILENCE_SECONDS = 2 * 3600
SECONDS_A_DAY = 86_400
TOLERATED_MISSING_SHARE = 0.2
# A day that is only short may have been a quiet one, so it never fails.
OUTAGES = ("empty", "trickle")


@dataclass(frozen=True)
class Series:
    """The daily rows of a fact, an assignment table or an observation, and what is wrong with them."""

    kind: str
    name: str
    row_counts: dict[int, int]
    gaps: list[Gap]
    decides: bool
    is_cut: bool = False


def data_gaps(experiment: Experiment, entering: np.ndarray) -> Iterator[Check]:
    """A check for each table with times, and each watched observation. `entering` is each day's new units."""
    tables = list(_tables(experiment))
    outages = {
        day for table in tables if table.decides for gap in table.gaps if gap.kind in OUTAGES for day in gap.days
    }
    for series in [*tables, *(_observation(experiment, name, entering, outages) for name in experiment.watched)]:
        yield _check(experiment, series)


def _tables(experiment: Experiment) -> Iterator[Series]:
    tables: dict[tuple[str, str], dict[int, Coverage]] = {}
    # Assignment tables that hold only other experiments play no part, unless none holds this one.
    own = {row.subject for row in experiment.coverage if row.kind == "key"}
    for row in experiment.coverage:
        is_read = row.kind == "fact" or (row.kind == "assignment" and (row.subject in own or not own))
        if is_read and row.day is not None:
            tables.setdefault((row.kind, row.subject), {})[row.day] = row
    deciding = {fact for metric in experiment.metrics.values() if metric.decides for fact in metric.details["facts"]}
    for (kind, name), days in sorted(tables.items()):
        last_day = experiment.last_day
        if kind == "assignment" and experiment.enrol_last_day is not None:
            last_day = min(last_day, experiment.enrol_last_day)
        row_counts = {day: row.row_count for day, row in days.items()}
        gaps = list(find_gaps(row_counts, last_day))
        in_utc = [row for row in experiment.coverage if (row.kind, row.subject) == (f"utc_{kind}", name)]
        gaps += hidden_gaps(in_utc, days, last_day)
        if kind == "fact":
            gaps += [*late_beginning(row_counts, experiment.first_day), *odd_days(row_counts)]
        else:
            own_rows = experiment.daily_rows("key", name)
            gaps += _besides(_outages(own_rows, last_day), {day for gap in gaps for day in gap.days})
        is_cut = experiment.has_ended and last_day == experiment.last_day and stops_early(days, last_day)
        yield Series(kind, name, row_counts, gaps, kind == "fact" and name in deciding, is_cut)


def _observation(experiment: Experiment, name: str, entering: np.ndarray, known: set[int]) -> Series:
    """Rows that come with entry, such as sign-ups, rightly stop when units stop entering."""

    def has_entry_stopped(gap: Gap) -> bool:
        day = gap.days[0] - experiment.first_day
        is_only_the_start = min(row_counts) >= experiment.first_day
        return is_only_the_start and day > 0 and 2 * entering[day] < entering[max(day - 3, 0) : day].mean()

    row_counts = experiment.daily_rows("observed", name)
    gaps = [gap for gap in _besides(_outages(row_counts, experiment.last_day), known) if not has_entry_stopped(gap)]
    return Series("observation", name, row_counts, gaps, decides=True)


def _outages(row_counts: dict[int, int], last_day: int) -> list[Gap]:
    trickles = [gap for gap in odd_days(row_counts) if gap.kind == "trickle" and gap.evident_on <= last_day]
    return [*sudden_gaps(row_counts, last_day), *trickles]


def _besides(gaps: Sequence[Gap], known: set[int]) -> list[Gap]:
    return [gap for gap in gaps if not known.issuperset(gap.days)]


def hidden_gaps(utc_days: Sequence[Coverage], local_days: Container[int], last_day: int) -> Iterator[Gap]:
    """Empty UTC days that leave no local day empty. The last UTC day is cut short, so it is not judged."""
    row_counts = {row.day: row.row_count for row in utc_days if row.day is not None}
    for gap in find_gaps(row_counts, last_day - 1):
        if all(day in local_days for day in range(gap.days[0] - 1, gap.days[-1] + 2)):
            yield replace(gap, in_utc=True)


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


def _check(experiment: Experiment, series: Series) -> Check:
    days = experiment.days
    # Odd days with rows say nothing of the experiment if they came before it.
    gaps = [gap for gap in series.gaps if gap.kind == "empty" or gap.days[0] >= experiment.first_day]
    odd, missing, is_empty = np.zeros(len(days)), np.zeros(len(days)), np.zeros(len(days), bool)
    for gap in gaps:
        is_evident = days >= gap.evident_on
        odd += is_evident * np.searchsorted(gap.days, days, side="right")
        is_empty |= is_evident & np.isin(days, gap.days) & (gap.kind == "empty" and not gap.in_utc)
        if gap.kind in OUTAGES:
            lacking = {day: rows - gap.found for day, rows in zip(gap.days, gap.expected, strict=True)}
            missing += is_evident * np.cumsum([lacking.get(day, 0) for day in days])
    present_rows = np.cumsum([series.row_counts.get(day, 0) for day in days])
    fails = series.decides & (is_empty | (missing > TOLERATED_MISSING_SHARE * (missing + present_rows)))
    status = np.where(fails, FAIL, WARN * (odd > 0))
    status[-1] = max(status[-1], WARN * series.is_cut)
    # Under a secondary metric, only a loader that has yet to catch up is waited for.
    waits_from = experiment.first_day if series.decides or series.kind == "assignment" else experiment.last_day
    awaits_rows = series.is_cut or any(gap.days[-1] >= waits_from for gap in gaps)
    return Check("data_gap", series.name, status, odd, partial(_describe, series, gaps, days), awaits_rows=awaits_rows)


def _describe(series: Series, gaps: Sequence[Gap], days: np.ndarray, index: int) -> str:
    today, name = days[index], series.name
    evident = sorted((gap for gap in gaps if gap.evident_on <= today), key=lambda gap: gap.days)
    if not evident:
        return (
            f"The rows of {name} stop hours sooner than usual on {date_of(today)}, the last day. "
            "Load the rest of that day; the experiment will not freeze until then."
        )
    sentences = []
    if empty := [gap for gap in evident if gap.kind == "empty"]:
        count = counted(sum(day <= today for gap in empty for day in gap.days), "day")
        whose = "rows for this experiment" if series.kind == "assignment" else "rows"
        sentences.append(
            f"{name} normally has {whose}, but has none for {count} ({listed(_span(g, today) for g in empty)})."
        )
    if odd := [gap for gap in evident if gap.kind != "empty"]:
        shares = (f"{gap.found / gap.expected[0]:.0%} on {date_of(gap.days[0])}" for gap in odd)
        sentences.append(f"Against its usual rows, {name} has {listed(shares)}.")
    steps = []
    if any(gap.kind != "excess" for gap in evident):
        steps.append("load what is missing")
    if any(gap.kind == "excess" for gap in evident):
        steps.append("remove any rows that were loaded twice")
    otherwise = {
        "assignment": ", or set `enrol_until` if assignment ended on purpose",
        "observation": ", or correct the observation's `where` if the event was renamed",
    }.get(series.kind, "")
    return " ".join([*sentences, f"{listed([*steps, 'build again']).capitalize()}{otherwise}."])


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
