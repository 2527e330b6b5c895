import numpy as np
import pytest

from analysis.world import MONDAY, PerUnit, World, people, rows_of
from bucketwise.analysis.volume import find_gaps

BUSY, NONE = [100] * 7, [0] * 7
WEEKDAYS = [100] * 5 + [0, 0]
HOUR = 3600


def gaps(counts):
    """Each gap's first day, its last day and the day on which it is evident. Day 0 is a Monday."""
    row_counts = {MONDAY + day: count for day, count in enumerate(counts) if count}
    found = find_gaps(row_counts, MONDAY + len(counts) - 1)
    return [(gap.days[0] - MONDAY, gap.days[-1] - MONDAY, gap.evident_on - MONDAY) for gap in found]


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        pytest.param([10, 10, 0, 10], [(2, 2, 2)], id="one lost day"),
        pytest.param([2] * 9 + [0] * 5, [(9, 13, 12)], id="a stall in small data"),
        pytest.param([100] * 5 + [0, 0], [(5, 6, 5)], id="a stall over the first weekend"),
        pytest.param([100] * 5 + [0, 0] + BUSY, [(5, 6, 5)], id="a lost weekend"),
        pytest.param(WEEKDAYS * 2 + [0, 0], [(12, 15, 14)], id="a weekday table that stalls"),
        pytest.param([100] * 3 + NONE * 2 + [100, 0], [(3, 16, 3), (18, 18, 18)], id="a stall after an outage"),
        pytest.param([2, 0, 3, 1, 0, 0, 2, 4, 0, 2], [], id="sparse"),
        pytest.param(WEEKDAYS * 3, [], id="empty at weekends"),
        pytest.param([*WEEKDAYS, 100], [], id="empty on its only weekend"),
        pytest.param(NONE + BUSY, [], id="before the table began"),
        pytest.param([1, 0, *BUSY], [], id="a slow beginning"),
        pytest.param([5000, *NONE], [], id="everything on one day"),
        pytest.param([100, 0, 0, 0, 0, 0, 0] * 3, [], id="weekly"),
    ],
)
def test_find_gaps(counts, expected):
    assert gaps(counts) == expected


@pytest.mark.parametrize("rate", [0.3, 1, 2, 4, 7])
def test_chance_seldom_makes_a_gap(rate):
    rng = np.random.default_rng(0)
    assert np.mean([bool(gaps(rng.poisson(rate, 28).tolist())) for _ in range(400)]) <= 0.02


def examine(days, role="primary", kind="fact", **settings):
    """`days` runs from two weeks before the experiment's one week. Returns the check's rows and is_complete."""
    name = "events" if kind == "fact" else "assignments"
    metrics = {"x": PerUnit(np.ones(10), role)}
    rows = rows_of(World(people([5, 5]), metrics, coverage={(kind, name): days}, settings=settings))
    check = rows[(rows.check_name == "data_gap") & (rows.subject == name)]
    return check, rows.query("kind == 'experiment'").is_complete.item()


@pytest.mark.parametrize(("role", "status"), [("primary", "fail"), ("guardrail", "fail"), ("secondary", "warn")])
def test_a_stalled_loader(role, status):
    check, is_complete = examine(BUSY * 2 + [100, 100], role)
    assert check.status.tolist() == ["ok"] * 2 + [status] * 5
    assert check.value.tolist() == [0, 0, 1, 2, 3, 4, 5]
    assert "none for 5 days (2026-03-04 to 2026-03-08)" in check.message.iloc[-1]
    assert not is_complete


def test_a_gap_fails_until_it_is_under_a_fifth_and_is_waited_for():
    check, is_complete = examine(BUSY * 2 + [100, 0, 100, 100, 100, 100, 100])
    assert check.status.tolist() == ["ok"] + ["fail"] * 3 + ["warn"] * 3
    assert not is_complete


def test_a_gap_before_the_experiment_only_warns():
    check, is_complete = examine([100, 100, 0, 100, 100, 100, 100] + BUSY * 2)
    assert (set(check.status), is_complete) == ({"warn"}, True)


def test_assignments_that_stop_warn_unless_enrolment_had_ended():
    days = NONE * 2 + [100, 100, 100]
    check, is_complete = examine(days, kind="assignment")
    assert (check.status.iloc[-1], is_complete) == ("warn", False)
    assert "enrol_until" in check.message.iloc[-1]
    check, is_complete = examine(days, kind="assignment", enrol_last_day=MONDAY + 2)
    assert (set(check.status), is_complete) == ({"ok"}, True)


@pytest.mark.parametrize(
    ("usual", "last", "is_whole"),
    [
        pytest.param((1000, 60), (400, 14 * HOUR), False, id="stops in the morning"),
        pytest.param((10**6, 0), (10**6, HOUR), True, id="stops an hour early"),
        pytest.param((1000, 6 * HOUR), (1000, 7 * HOUR), True, id="office hours"),
        pytest.param((3, 5 * HOUR), (1, 20 * HOUR), True, id="sparse"),
    ],
)
def test_a_last_day_that_stops_early(usual, last, is_whole):
    check, is_complete = examine([usual] * 20 + [last])
    assert (check.status.iloc[-1], is_complete) == ("ok" if is_whole else "warn", is_whole)


def test_a_running_experiment_is_warned_of_a_lagging_loader_only_if_the_day_is_short():
    for rows, status in (800, "ok"), (400, "warn"):
        check, _ = examine([(1000, 60)] * 20 + [(rows, 5 * HOUR)], has_ended=False)
        assert check.status.iloc[-1] == status


@pytest.mark.parametrize(("role", "is_whole"), [("primary", False), ("secondary", True)])
def test_a_fact_with_no_rows_at_all(role, is_whole):
    world = World(people([5, 5]), {"x": PerUnit(np.zeros(10), role)}, coverage={("fact", "events"): []})
    assert rows_of(world).query("kind == 'experiment'").is_complete.item() == is_whole


@pytest.mark.parametrize(("holder", "is_complete"), [("own", True), ("stalled", False), (None, False)])
def test_only_assignment_tables_that_hold_the_experiment_count(holder, is_complete):
    tables = {"own": BUSY * 3, "stalled": BUSY * 2 + [100] * 3 + [0] * 4}
    coverage = {("assignment", name): days for name, days in tables.items()}
    coverage |= {("key", holder): tables[holder]} if holder else {}
    rows = rows_of(World(people([5, 5]), {"x": PerUnit(np.ones(10))}, coverage=coverage))
    assert rows.query("kind == 'experiment'").is_complete.item() == is_complete
    assert ("stalled" in set(rows.subject)) != is_complete
