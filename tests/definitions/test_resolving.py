"""Sound definitions become plain data, however they are spelled."""

import pytest

from definitions.shop import DAY, changed, moment

NO_TERM = dict.fromkeys(["threshold", "window", "after", "within", "cap"]) | {"sum": ["searches"], "groupby": []}
TERM = "metrics.subject.numerator"
METRIC = "metrics.subject"
RANKING = "experiments.ranking"


def roles(**by_metric):
    return [{"metric": metric, "role": role, "margin": None} for metric, role in by_metric.items()]


def slicing(**kinds):
    return {"name": ", ".join(kinds), "parts": [{"name": name, "kind": kind} for name, kind in kinds.items()]}


# The changes, and what must then be at some paths in the result.
CASES = {
    "": {
        "timezone": "UTC",
        "late_days": 3,
        "holdout": 0.05,
        "now": moment("2026-04-01"),
        "rebuild": [],
        "only": None,
        f"{RANKING}.revision": None,
        "facts.events.relation": '"warehouse"."raw"."events"',
        "facts.events.node_id": "source.shop.raw.events",
        TERM: NO_TERM,
        f"{METRIC}.words": "searches / units",
        f"{METRIC}.direction": "increase",
        f"{RANKING}.key": "ranking",
        f"{RANKING}.unit": "user",
        f"{RANKING}.enrol_from": moment("2026-03-02"),
        f"{RANKING}.until": moment("2026-03-16"),
        f"{RANKING}.pre_period": {"from": moment("2026-02-16"), "until": moment("2026-03-02")},
        f"{RANKING}.variants": [{"name": "control", "weight": 0.5}, {"name": "ranked", "weight": 0.5}],
        f"{RANKING}.alpha": 0.05,
        f"{RANKING}.power": 0.8,
        f"{RANKING}.assign": None,
    },
    "ab_late_days: '0', ab_holdout: 10%, ab_rebuild: ALL": {"late_days": 0, "holdout": 0.1, "rebuild": ["ranking"]},
    "ab_rebuild: ranking": {"rebuild": ["ranking"]},
    "ab_rebuild: ''": {"rebuild": []},
    "ab_only: ranking": {"only": ["ranking"]},
    "ab_only: []": {"only": None},
    "experiment: {revision: 2}": {f"{RANKING}.revision": 2},
    "observation: {value: 2}": {"observations.searches.value": "2"},
    "fact: {units: {user: \"replace(id, 'random(', '')\"}}": {"facts.events.units.user": "replace(id, 'random(', '')"},
    "metric: {direction: Decrease}": {f"{METRIC}.direction": "decrease"},
    "term: [searches, revenue]": {
        f"{TERM}.sum": ["revenue", "searches"],
        f"{METRIC}.facts": ["events", "orders"],
        f"{METRIC}.dimensions": ["category"],
    },
    "term: {sum: searches, groupby: [Session_ID, AB_DATE, lower(Page)]}": {
        f"{TERM}.groupby": ["ab_date", "lower(Page)", "session_id"],
        f"{TERM}.threshold": {"value": 0, "inclusive": False},
    },
    "term: {sum: searches, at_least: 1e3}": {
        f"{TERM}.threshold": {"value": 1000, "inclusive": True},
        f"{METRIC}.words": "(units with searches at least 1000) / units",
    },
    "term: {sum: searches, groupby: page, threshold: -1.5}": {f"{TERM}.threshold.value": -1.5},
    "term: {sum: searches, cap: P99.9}": {f"{TERM}.cap": {"percentile": 0.999}},
    "term: {sum: searches, cap: 0.5}": {f"{TERM}.cap": {"value": 0.5}},
    "term: {sum: score, window: 1 week}": {f"{TERM}.window": {"from": 0, "to": 7 * DAY}},
    "term: {sum: searches, window: {from: 90m, to: 2D}}, metric: {denominator: {sum: contacts, window: 120h}}": {
        f"{TERM}.window": {"from": DAY // 16, "to": 2 * DAY},
        f"{METRIC}.closes_after": 5 * DAY,
    },
    "term: {sum: searches, after: searches, within: 1.5d}": {f"{TERM}.within": 1.5 * DAY},
    "term: {sum: revenue, after: searches, within: 3d, cap: p99}": {
        f"{METRIC}.facts": ["events", "orders"],
        f"{METRIC}.words": "(revenue within 3d after searches capped at p99) / units",
    },
    "metric: {numerator: null, quantile: {of: revenue, q: 0.9, window: {to: 1d}}}": {
        f"{METRIC}.quantile": {"of": "revenue", "q": 0.9, "window": {"from": 0, "to": DAY}},
        f"{METRIC}.closes_after": DAY,
        f"{METRIC}.words": "p90 of (revenue from 0d to 1d after entry)",
    },
    "experiment: {key: 7, variants: [{name: 0, weight: 90}, {name: 1, weight: 10}]}": {
        f"{RANKING}.key": "7",
        f"{RANKING}.variants": [{"name": "0", "weight": 0.9}, {"name": "1", "weight": 0.1}],
    },
    "experiment: {end: 2026-03-02}": {f"{RANKING}.end": moment("2026-03-03")},
    "experiment: {end: 2028-02-29}": {f"{RANKING}.end": moment("2026-03-02") + 730 * DAY},
    "experiment: {stopped: '2026-03-10 12:00', enrol_until: 2026-03-08}": {
        f"{RANKING}.until": moment("2026-03-10 12:00"),
        f"{RANKING}.enrol_until": moment("2026-03-09"),
    },
    "experiment: {primary: net, guardrails: [{metric: subject, margin: 1%}], metric_sets: money}": {
        f"{RANKING}.metrics": [
            *roles(net="primary"),
            {"metric": "subject", "role": "guardrail", "margin": 0.01},
            *roles(revenue_per_user="secondary", searches_per_user="input"),
        ]
    },
    "experiment: {unit: seller, metric_sets: core}": {f"{RANKING}.metrics": roles(searches_per_user="primary")},
    "experiment: {dimensions: [PLATFORM, category, [country, page, category], method]}": {
        f"{RANKING}.slicings": [
            slicing(platform="assignment"),
            slicing(category="fact"),
            slicing(country="assignment", page="fact", category="fact"),
        ]
    },
    "ab_defaults: {dimensions: [country, platform], alpha: 0.1, monitor: true}, experiment: {unit: seller}": {
        f"{RANKING}.slicings": [slicing(platform="fact")],
        f"{RANKING}.alpha": 0.1,
        f"{RANKING}.monitor": False,
    },
    "ab_defaults: {dimensions: country, cuped_days: 7, monitor: true},"
    " experiment: {dimensions: [], cuped_days: 0, guardrails: net}": {
        f"{RANKING}.slicings": [],
        f"{RANKING}.pre_period": None,
        f"{RANKING}.monitor": True,
    },
    "others: [{name: early, key: ranking, enrol_from: 2026-02-15, start: 2026-02-20, end: 2026-03-01}]": {
        f"{RANKING}.pre_period": {"from": moment("2026-02-01"), "until": moment("2026-02-15")}
    },
    "experiment: {assign: {overrides: [{unit_id: 42, variant: ranked}]}}": {
        f"{RANKING}.assign": {
            "layer": "ranking",
            "slots": [0, 100],
            "seed": 0,
            "employees_only": False,
            "overrides": [{"unit_id": "42", "variant": "ranked"}],
        }
    },
    "experiment: {assign: {layer: top, slots: [0, 20]}},"
    " others: [{name: beside, assign: {layer: top, slots: [20, 40]}},"
    " {name: next, start: 2026-03-16, end: null}, {name: apart, assign: {layer: low}}]": {
        "experiments.next.assign.slots": [0, 20]
    },
}


@pytest.fixture(scope="module")
def resolved(shop):
    return dict(zip(CASES, shop.resolve([changed(changes) for changes in CASES]), strict=True))


@pytest.mark.parametrize("changes", CASES)
def test_resolved(resolved, changes):
    assert resolved[changes]["problems"] == []
    for path, expected in CASES[changes].items():
        value = resolved[changes]
        for key in path.split("."):
            value = value[key]
        assert value == expected, path


def test_nothing_defined_is_no_problem(shop):
    (result,) = shop.call("resolve_project")
    sections = ["problems", "assignments", "facts", "observations", "metrics", "experiments", "rebuild"]
    assert not any(result[section] for section in sections)
    assert result["now"] > moment("2026-01-01")


def test_a_faulty_ab_only_keeps_just_the_known_names(shop):
    written = ["[ranking, gone]", "gone", "{ranking: true}"]
    results = shop.resolve([changed(f"ab_only: {names}") for names in written])
    assert [result["only"] for result in results] == [["ranking"], [], []]
    assert [len(result["problems"]) for result in results] == [1, 1, 1]
