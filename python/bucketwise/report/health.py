"""Folds the rows of ab_health, one per check, subject and day, into a line per check."""

from dataclasses import dataclass
from datetime import date

from bucketwise.report.tables import Row

WORST_FIRST = ["fail", "warn", "ok"]


@dataclass(frozen=True)
class CheckDay:
    day: date
    status: str | None  # the worst among the subjects; None if the check did not run
    details: list[str]


def check_histories(rows: list[Row]) -> dict[str, list[CheckDay]]:
    """Each check over the same days. Those that are worst on the latest day come first."""
    found: dict[tuple[str, date], list[Row]] = {}
    for row in rows:
        found.setdefault((row["check_name"], row["as_of_date"]), []).append(row)
    days = sorted({day for _, day in found})
    checks = sorted({check for check, _ in found})
    histories = {check: [_fold(day, found.get((check, day), [])) for day in days] for check in checks}
    return dict(sorted(histories.items(), key=lambda item: WORST_FIRST.index(item[1][-1].status or "ok")))


def _fold(day: date, rows: list[Row]) -> CheckDay:
    status = min((row["status"] for row in rows), key=WORST_FIRST.index, default=None)
    return CheckDay(day, status, [row["detail"] for row in rows if row["detail"]])
