"""The check that the plan is the one under which results were first published."""

from collections.abc import Iterator
from typing import Any

from bucketwise.analysis.checks import WARN, Check
from bucketwise.analysis.experiment import Experiment, date_of
from bucketwise.analysis.wording import listed


def plan_changed(experiment: Experiment) -> Iterator[Check]:
    if changes := experiment.plan_changes:
        detail = " ".join(
            [
                *(_sentence(key, promised) for key, promised in changes.items()),
                "A plan that follows the results gives more false verdicts than `alpha` allows. Undo the change, or if "
                "it owes nothing to the results, add `accept: [{check: plan_changed, why: REASON}]` to the experiment.",
            ]
        )
        is_latest = experiment.days == experiment.last_day
        yield Check("plan_changed", "all", WARN * is_latest, len(changes) * 1.0 * is_latest, lambda day: detail)


def _sentence(key: str, promised: Any) -> str:
    if key == "end_sooner":
        change = "was set" if promised is None else f"was pulled forward from {date_of(promised)}"
        return f"`end` {change} after results were published. Unless that is accepted, it counts as an early stop."
    if key == "end_later":
        return f"`end` was pushed back from {date_of(promised)} after that day was read."
    if key == "alpha":
        return f"`alpha` was {promised:g} when results were first published."
    return (
        f"`{key}`, or the definition or margin of one, has changed since results were first published "
        f"(then {listed(promised) or 'none'})."
    )
