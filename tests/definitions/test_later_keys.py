"""A line in the table of keys is all that reading and hashing need for a new key. These exist only here."""

import pytest
from jsonschema import Draft7Validator

from definitions.shop import changed, split
from schema.generate import build_schema, read_kinds

FLAG = {"type": "boolean", "default": False}
KINDS = read_kinds()
for kind in ["term", "window", "quantile", "metric", "observation", "fact", "assignment", "guardrail", "experiment"]:
    KINDS[kind] |= {
        "flag": FLAG,
        "names": {"type": "name", "list": True},
        "since": {"type": "time"},
        "remark": {"type": "name", "hashed": False},
    }
KINDS["term"] |= {"peak": {"type": "name", "aggregate": True}}

PLAIN = "primary: [subject, median_order], guardrails: [net]"
NEITHER, DEFINITION, BOTH = (False, False), (False, True), (True, True)
# Where later keys are written, and which of the settings hash and the definition hash they change.
PLACES = {
    "term: {sum: searches, %s}": DEFINITION,
    "term: {sum: searches, window: {to: 1d, %s}}": DEFINITION,
    "metric: {numerator: null, quantile: {of: revenue, q: 0.9, %s}}": DEFINITION,
    "metric: {%s}": DEFINITION,
    "observation: {%s}": DEFINITION,
    "fact: {%s}": DEFINITION,
    "assignment: {%s}": DEFINITION,
    "experiment: {" + PLAIN + ", %s}": BOTH,
    "experiment: {primary: subject, guardrails: [{metric: net, %s}]}": (True, False),
}
IDLE = ["", "flag: false, names: [], since: null", "remark: Words"]
SET = ["flag: true", "names: [a]", "since: 2026-03-01"]


def case(changes):
    return changed(f"experiment: {{{PLAIN}}}, {changes}")


def hashes(result):
    assert result["problems"] == []
    ranking = result["experiments"]["ranking"]
    return ranking["settings_hash"], ranking["definition_hash"]


@pytest.mark.parametrize("place", PLACES)
def test_a_later_key_enters_the_hashes_only_when_set(shop, place):
    (before,) = map(hashes, shop.resolve([case(place % "")]))
    after = [hashes(result) for result in shop.resolve([case(place % keys) for keys in IDLE + SET], kinds=KINDS)]
    differences = [(settings != before[0], definition != before[1]) for settings, definition in after]
    assert differences == [NEITHER] * len(IDLE) + [PLACES[place]] * len(SET)
    assert len(set(after)) == 1 + len(SET)


def test_another_aggregate_keeps_its_observations_under_sum(shop):
    summed, peak = shop.resolve([case("term: revenue"), case("term: {peak: revenue}")], kinds=KINDS)
    term, metric = summed["metrics"]["subject"]["numerator"], peak["metrics"]["subject"]
    assert term["sum"] == ["revenue"]
    assert not {"aggregate", "peak"} & set(term)
    assert metric["numerator"] == term | {"aggregate": "peak"}
    assert (metric["words"], metric["facts"]) == ("(peak of revenue) / units", ["orders"])
    assert hashes(summed)[1] != hashes(peak)[1]


def test_faulty_aggregates_are_refused(shop):
    refused = {
        "{sum: searches, peak: revenue}": "`numerator` has `sum` and `peak`. Keep one.",
        "{cap: 5}": "`numerator.sum` is missing",
        "{peak: revenu}": "Did you mean 'revenue'?",
        "{peak: [revenue, score]}": "Write one name",
        "{peak: revenue, groupby: page}": "has `peak`, but `groupby`, `threshold` and `at_least` count by a `sum`",
        "{peak: revenue, threshold: 0, cap: 5}": "count by a `sum`",
        "{peak: revenue, at_least: 2}": "count by a `sum`",
    }
    results = shop.resolve([case(f"term: {term}") for term in refused], kinds=KINDS)
    for expected, result in zip(refused.values(), results, strict=True):
        (problem,) = result["problems"]
        assert expected in problem["message"]
        assert "subject" not in result["metrics"]


@pytest.mark.parametrize(
    ("term", "is_valid"),
    [("revenue", True), ("{peak: revenue}", True), ("{sum: revenue, peak: revenue}", False), ("{cap: 5}", False)],
)
def test_the_schema_wants_exactly_one_aggregate(term, is_valid):
    lists, _ = split(case(f"term: {term}"))
    file = {"exposures": [{"config": {"meta": {"ab": lists}}}]}
    assert Draft7Validator(build_schema(KINDS)).is_valid(file) == is_valid
