import math
import re
from types import SimpleNamespace

import numpy as np
import pytest

from analysis.world import MONDAY, PerUnit, World, amounts, people, summary
from bucketwise.analysis.decision import Outcome

UNITS = people([2000, 2000])
RUNNING = {"has_ended": False, "planned_last_day": MONDAY + 13}
NOISE = amounts(UNITS, [0, 0])


def metric(role, lift, **options):
    """Both arms have the same values but for the lift, so the lift is exact."""
    return PerUnit(np.tile(NOISE[:2000], 2) * (1 + lift * UNITS.arm.to_numpy()), role, **options)


RARE = PerUnit(1.0 * (np.arange(4000) % 500 == 0), "guardrail")
CASES = {
    "a better primary": (
        {"spend": metric("primary", 0.1), "speed": metric("guardrail", 0)},
        "ship",
        "b is better on spend (+10.0%) and shows no harm to any primary metric or guardrail.",
    ),
    "lower is better": ({"wait": metric("primary", -0.1, direction="decrease")}, "ship", "better on wait (-10.0%)"),
    "a worse secondary": ({"spend": metric("primary", 0.1), "x": metric("secondary", -0.2)}, "ship", "b is better"),
    "a migration": ({"speed": metric("guardrail", 0, margin=0.05)}, "ship", "b keeps speed within its 5% margin"),
    "a margin is no grounds beside a primary": (
        {"spend": metric("primary", 0.005), "speed": metric("guardrail", 0, margin=0.05)},
        "inconclusive",
        "b shows no clear change in spend (+0.50%).",
    ),
    "a better guardrail": (
        {"speed": metric("guardrail", 0.1)},
        "inconclusive",
        "no primary metric or guardrail margin",
    ),
    "a margin not shown": (
        {"spend": metric("primary", 0.1), "speed": metric("guardrail", 0, margin=0.002)},
        "inconclusive",
        "b is better on spend (+10.0%), but is not shown to keep speed within its 0.2% margin.",
    ),
    "a guardrail short of data": (
        {"spend": metric("primary", 0.1), "crashes": RARE},
        "inconclusive",
        "but has too little data to test crashes.",
    ),
    "a worse guardrail": (
        {"spend": metric("primary", 0.1), "wait": metric("guardrail", 0.1, direction="decrease")},
        "do_not_ship",
        "b is better on spend (+10.0%) but is worse on wait (+10.0%).",
    ),
    "a worse primary": ({"spend": metric("primary", 0.1), "x": metric("primary", -0.1)}, "do_not_ship", "worse on x"),
    "a failing check": (
        {"spend": metric("primary", 0.1), "lost": PerUnit(np.zeros(4000), "guardrail")},
        "invalid",
        "(no_facts_matched). No row of events counts toward lost",
    ),
}


@pytest.mark.parametrize(("metrics", "decision", "reason"), CASES.values(), ids=CASES)
def test_one_variant(metrics, decision, reason):
    row = summary(World(UNITS, metrics))
    assert row.decision == decision
    assert reason in row.message
    assert (row.variant == "b") == (decision == "ship")


def test_before_the_end_an_open_question_keeps_running():
    assert summary(World(UNITS, {"spend": metric("primary", 0)}, settings=RUNNING)).decision == "keep_running"


@pytest.mark.parametrize(
    ("lifts", "decision", "reason"),
    [
        ([0, -0.1, 0.1], "ship", r"c is better on spend [^.]*\.\d%\) and shows no harm [^.]*\."),
        ([0, 0.1, 0.2], "ship", r"c is better on spend .* It leads b, which could also ship\."),
        ([0, -0.1, 0], "inconclusive", r"b is worse on spend .* c shows no clear change in spend .*"),
        ([0, -0.1, -0.2], "do_not_ship", r"b is worse on spend .* c is worse on spend .*"),
    ],
)
def test_each_variant_is_judged_alone(lifts, decision, reason):
    units = people([1000] * 3)
    row = summary(World(units, {"spend": PerUnit(amounts(units, lifts), "primary")}, weights=(1 / 3,) * 3))
    assert row.decision == decision
    assert re.fullmatch(reason, row.message)


@pytest.mark.parametrize(("diff", "blocks"), [(0, False), (-100, False), (100, True), (math.nan, True)])
def test_a_guardrail_without_a_test_blocks_unless_it_is_no_worse(diff, blocks):
    latency = SimpleNamespace(direction="decrease")
    assert Outcome(latency, "inconclusive", diff / 200, diff, math.nan, False).is_untested == blocks
