"""Which changes compute a frozen experiment again (settings), and which only make it stale (definition)."""

import pytest

from definitions.shop import changed

BASE = "primary: [subject, net], guardrails: [median_order], dimensions: [platform, category]"
NEITHER, DEFINITION, BOTH = (False, False), (False, True), (True, True)

# Changes to the experiment's own block, changes elsewhere, and which of the two hashes then differ.
CASES = [
    ("start: 2 March 2026, end: '2026-03-16 00:00', key: ranking, stopped: null, secondary: []", "", NEITHER),
    ("primary: [net, subject], guardrails: [{metric: median_order}], dimensions: [[category], Platform]", "", NEITHER),
    ("variants: [{name: control, weight: 50}, {name: ranked, weight: 50.0}]", "", NEITHER),
    ("description: Words, monitor: true, assign: {seed: 3}, revision: 2", "", NEITHER),
    ("", "metric: {description: Words, sets: other}, term: {sum: [searches]}", NEITHER),
    ("", "fact: {dimensions: [category, device], units: {user: user_id}}", NEITHER),
    ("", "ab_now: 2026-05-01, ab_late_days: 9, ab_holdout: 0, others: [{name: other}]", NEITHER),
    ("", "term: {sum: searches, threshold: 0}", DEFINITION),
    ("", "metric: {direction: decrease}", DEFINITION),
    ("", "observation: {where: \"event = 'query'\"}", DEFINITION),
    ("", "fact: {where: not is_bot}", DEFINITION),
    ("", "fact: {dimensions: [{name: category, value: lower(category)}]}", DEFINITION),
    ("", "assignment: {unit_id: visitor_id}", DEFINITION),
    ("", "ab_defaults: {alpha: 0.1}", DEFINITION),
    ("", "ab_defaults: {cuped_days: 7}", DEFINITION),
    ("", "metric: {name: renamed}", DEFINITION),
    ("", "others: [{name: early, key: ranking, start: 2026-02-20}]", DEFINITION),
    ("end: 2026-03-16", "", BOTH),
    ("stopped: 2026-03-10", "", BOTH),
    ("key: other", "", BOTH),
    ("alpha: 0.1", "", BOTH),
    ("dimensions: []", "", BOTH),
    ("variants: [ranked, control]", "", BOTH),
    ("variants: [{name: control, weight: 2}, {name: ranked, weight: 1}]", "", BOTH),
    ("guardrails: [{metric: median_order, margin: 0.01}]", "", BOTH),
    ("primary: [subject], secondary: [net]", "", BOTH),
]


def case(own="", elsewhere=""):
    return changed(f"experiment: {{{BASE}, {own}}}, {elsewhere}")


def differences(before, after):
    one, other = before["experiments"]["ranking"], after["experiments"]["ranking"]
    return one["settings_hash"] != other["settings_hash"], one["definition_hash"] != other["definition_hash"]


@pytest.fixture(scope="module")
def resolved(shop):
    changes = [("", ""), *(changes[:2] for changes in CASES)]
    return dict(zip(changes, shop.resolve([case(*pair) for pair in changes]), strict=True))


@pytest.mark.parametrize(("own", "elsewhere", "expected"), CASES)
def test_change(resolved, own, elsewhere, expected):
    assert differences(resolved["", ""], resolved[own, elsewhere]) == expected


def test_another_zone_changes_the_definition_only(shop, resolved):
    assert differences(resolved["", ""], *shop.resolve([case()], "Asia/Tokyo")) == DEFINITION


def test_order_of_definitions_changes_nothing(shop, resolved):
    backwards = {key: value[::-1] for key, value in case().items() if key in ("ab_facts", "observations", "metrics")}
    assert differences(resolved["", ""], *shop.resolve([case() | backwards])) == NEITHER
