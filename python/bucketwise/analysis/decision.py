"""An experiment's decision on its latest day, and the reason for it in plain words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bucketwise import stats
from bucketwise.analysis.checks import FAIL, Check
from bucketwise.analysis.experiment import WHOLE, Experiment, Metric
from bucketwise.analysis.results import Results
from bucketwise.analysis.wording import change, counted, listed

THIN_JOIN_SHARE = 0.05


class Decision(NamedTuple):
    decision: str
    reason: str
    variant: str | None = None


@dataclass(frozen=True)
class Outcome:
    """How a variant did on one primary metric or guardrail."""

    metric: Metric
    verdict: str
    lift: float
    diff: float
    p_adjusted: float
    margin_holds: bool

    @property
    def sign(self) -> int:
        return 1 if self.metric.direction == "increase" else -1

    @property
    def is_untested(self) -> bool:
        """A metric that cannot be tested, such as a tied quantile, passes only if it has not moved the wrong way."""
        return self.verdict == "too_few_data" or (math.isnan(self.p_adjusted) and not self.sign * self.diff >= 0)

    def __str__(self) -> str:
        return self.metric.name if math.isnan(self.lift) else f"{self.metric.name} ({change(self.lift)})"


class Case:
    """The evidence for and against one variant."""

    def __init__(self, variant: str, outcomes: Sequence[Outcome]) -> None:
        self.variant = variant
        self.primaries = [outcome for outcome in outcomes if outcome.metric.role == "primary"]
        self.margins = [outcome for outcome in outcomes if outcome.metric.margin is not None]
        self.better = [outcome for outcome in self.primaries if outcome.verdict == "better"]
        self.worse = [outcome for outcome in outcomes if outcome.verdict == "worse"]
        self.untested = [outcome for outcome in outcomes if outcome.is_untested]
        self.unproven = [outcome for outcome in self.margins if not outcome.margin_holds and not outcome.is_untested]

    @property
    def can_ship(self) -> bool:
        has_grounds = self.better if self.primaries else self.margins
        return bool(has_grounds) and not (self.worse or self.untested or self.unproven)

    @property
    def merit(self) -> tuple[int, float]:
        gains = [outcome.sign * outcome.lift for outcome in self.primaries or self.margins]
        return len(self.better), sum(gain for gain in gains if not math.isnan(gain))

    def __str__(self) -> str:
        better = [f"is better on {listed(map(str, self.better))}"] if self.better else []
        if self.worse:
            return f"{self.variant} {' but '.join([*better, f'is worse on {listed(map(str, self.worse))}'])}."
        if self.can_ship:
            held = [f"keeps {_margins(self.margins)}"] if self.margins else []
            return f"{self.variant} {listed([*better, *held, 'shows no harm to any primary metric or guardrail'])}."
        unclear = [outcome for outcome in self.primaries if not self.better and not outcome.is_untested]
        doubts = [
            *([f"shows no clear change in {listed(map(str, unclear))}"] if unclear else []),
            *([f"has too little data to test {listed(o.metric.name for o in self.untested)}"] if self.untested else []),
            *([f"is not shown to keep {_margins(self.unproven)}"] if self.unproven else []),
        ]
        if not doubts:
            return f"{self.variant} shows no harm, but no primary metric or guardrail margin gives grounds to ship it."
        return f"{self.variant} {', but '.join([*better, listed(doubts)])}."


def decide(experiment: Experiment, cases: Sequence[Case], checks: Sequence[Check]) -> Decision:
    failed = [check for check in checks if check.status[-1] == FAIL]
    if failed:
        names = listed(dict.fromkeys(check.name for check in failed))
        return Decision("invalid", f"The results cannot be trusted ({names}). {failed[0].detail(-1)}")
    winners = sorted((case for case in cases if case.can_ship), key=lambda case: case.merit, reverse=True)
    if winners:
        best, *others = winners
        also = f" It leads {listed(case.variant for case in others)}, which could also ship." if others else ""
        return Decision("ship", f"{best}{also}", best.variant)
    reason = " ".join([*map(str, cases), *_thin_joins(experiment, cases, checks)])
    if all(case.worse for case in cases):
        return Decision("do_not_ship", reason)
    return Decision("inconclusive" if experiment.has_ended else "keep_running", reason)


def _thin_joins(experiment: Experiment, cases: Sequence[Case], checks: Sequence[Check]) -> Iterator[str]:
    """A join that finds almost nothing looks like too little data, so the reason gives the counts that tell which."""
    totals = {(check.name, check.subject): check.value[-1] for check in checks}
    units = totals["no_assignments", "all"]
    for name in dict.fromkeys(outcome.metric.name for case in cases for outcome in case.untested):
        facts, matched = experiment.metrics[name].details["facts"], totals["no_facts_matched", name]
        rows = sum(
            row.row_count
            for row in experiment.coverage
            if row.kind == "fact" and row.subject in facts and (row.day is None or row.day >= experiment.first_day)
        )
        if 0 < matched < THIN_JOIN_SHARE * min(rows, units):
            yield (
                f"Only {matched:,.0f} of the {counted(rows, 'row')} of {listed(facts)} count toward {name}, for "
                f"{counted(units, 'unit')}. Unless it is that rare, their ids do not match those of the assignments."
            )


def latest_cases(experiment: Experiment, results: Results) -> list[Case]:
    outcomes: dict[int, list[Outcome]] = {arm: [] for arm in range(1, len(experiment.arms))}
    for row, (metric, arm, piece) in enumerate(results.subjects):
        if metric.decides and piece == WHOLE:
            verdict, *numbers = (
                results.columns[name][row, -1].item()
                for name in ("verdict", "lift", "raw_diff", "p_adjusted", "margin_holds")
            )
            outcomes[arm].append(Outcome(metric, stats.VERDICTS[verdict], *numbers))
    return [Case(experiment.arms[arm], found) for arm, found in outcomes.items()]


def _margins(outcomes: Sequence[Outcome]) -> str:
    return listed(f"{o.metric.name} within its {100 * (o.metric.margin or 0):g}% margin" for o in outcomes)
