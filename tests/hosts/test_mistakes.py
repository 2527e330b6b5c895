"""A mistake stops only the experiments that use it. Each has one of its own here, and all are made in one edit."""

import copy
from types import SimpleNamespace

import pytest

from harness import Project
from hosts.shop import ASSIGNED, ASSIGNMENTS, ORDERS, USERS, experiment, fact, spending

FACTS = ["orders", "text_amounts", "text_times", "cast_times", "float_ids", "dropped", "mistyped"]
OWN_METRICS = ["unknown_observation", "unknown_column", "aggregate", "twice_defined"]
# Each blocked experiment, and what the list of problems says of its mistake.
BLOCKED = {
    "text_amounts": "observation 'text_amounts': `value: cast(amount as double)` fails on 1 row of text_amounts",
    "text_times": "on 1 row of text_times, such as '31/12/2019'",
    "cast_times": "fact 'cast_times': `timestamp: cast(ordered_at as timestamp)` fails on 1 row",
    "float_ids": "fact 'float_ids': `units: user_id` is a float, and on 1 row",
    "dropped": "table 'dropped': it cannot be read",
    "mistyped": "'timestmap'. Did you mean 'timestamp'?",
    "unknown_observation": "unknown observation 'ordres'",
    "unknown_column": "observation 'unknown_column': `value: amuont`",
    "aggregate": "a `value` is over one row",
    "twice_defined": "metric 'twice_defined': it is also defined",
    "unknown_metric": "unknown metric 'revenu'",
    "unknown_key": "unknown key 'gaurdrails'",
    "bad_dimension": "`dimensions: plaftorm` does not work",
    "too_old": "it has 731 days, and the limit is 730",
    "long_window": "Set `enrol_until: 2026-03-15` and a later `end: 2026-03-29`",
    "hidden": "'experimnts'. Did you mean 'experiments'?",
}
SOUND = ["orders", "after_the_bad_row", "watched"]


def sound_lists():
    lists = spending(*FACTS)
    lists["observations"][1]["value"] = "cast(amount as double)"
    lists["observations"] += [{"name": name, "fact": "orders", "value": "amount"} for name in OWN_METRICS]
    lists["metrics"] += [{"name": name, "numerator": name} for name in OWN_METRICS]
    lists["metrics"] += [{"name": "fortnight", "numerator": {"sum": "orders", "window": "14d"}}]
    lists["experiments"] = [
        *(experiment(name, name) for name in FACTS + OWN_METRICS),
        *(experiment(name, "orders") for name in ["unknown_metric", "unknown_key"]),
        experiment("long_window", "orders", end="2026-03-15"),
        experiment("bad_dimension", "orders", dimensions=["platform"]),
        experiment("too_old", "orders", start="2024-03-05", assign={}),
        experiment("after_the_bad_row", "text_amounts", start="2026-03-03", cuped_days=0),
        experiment("watched", "dropped", guardrails=["orders"], monitor=True),
    ]
    return lists


def spoil(project, lists):
    named = {(kind, entry["name"]): entry for kind, entries in lists.items() for entry in entries}
    named["metrics", "unknown_observation"]["numerator"] = "ordres"
    named["observations", "unknown_column"]["value"] = "amuont"
    named["observations", "aggregate"]["value"] = "max(amount)"
    lists["metrics"].append({"name": "twice_defined", "numerator": "orders"})
    named["experiments", "unknown_metric"]["secondary"] = ["revenu"]
    named["experiments", "unknown_key"]["gaurdrails"] = []
    named["experiments", "long_window"]["primary"] = ["fortnight"]
    lists["experiments"].append(experiment("future", "revenu", start="2026-09-01"))
    project.define(**lists)
    project.define("other_team", experimnts=[experiment("hidden", "orders")])
    project.vars["ab_facts"][-1]["timestmap"] = project.vars["ab_facts"][-1].pop("timestamp")
    project.vars["ab_assignments"][0]["dimensions"][0]["value"] = "plaftorm"
    project.set_vars()
    project.query("""
        insert into raw.text_amounts values (1, '2026-03-02 12:00', 'n/a');
        insert into raw.text_times values (1, '31/12/2019', 1);
        insert into raw.cast_times values (1, '2019-13-45 10:00', 1);
        insert into raw.float_ids values (1234567890123456789, '2026-03-03 12:00', 1);
        drop table raw.dropped
    """)


@pytest.fixture(scope="module")
def days(tmp_path_factory):
    project, lists = Project(tmp_path_factory.mktemp("mistakes")), sound_lists()
    with_text_times = f"select * replace (cast(ordered_at as varchar) as ordered_at) from ({ORDERS})"
    project.load(
        assigned=ASSIGNED.format([*BLOCKED, *SOUND]),
        **dict.fromkeys(["orders", "dropped", "mistyped"], ORDERS),
        **dict.fromkeys(["text_times", "cast_times"], with_text_times),
        text_amounts=f"select * replace (cast(amount as varchar) as amount) from ({ORDERS})",
        float_ids=f"select * replace (cast(user_id as double) as user_id) from ({ORDERS})",
    )
    facts = [fact(name) for name in FACTS]
    facts[3]["timestamp"] = "cast(ordered_at as timestamp)"
    platform = {"name": "platform", "value": "'web'"}
    project.set_vars(
        ab_assignments=[{"source": ["raw", "assigned"], "dimensions": [platform], **ASSIGNMENTS}], ab_facts=facts
    )
    project.define(**lists)
    project.define("other_team", experiments=[experiment("hidden", "orders")])
    project.write("models/served.sql", "select {{ bucketwise.assign('too_old', '7') }} as variant")
    project.run(ab_now="2026-03-05")
    before = project.table("ab_results")

    spoil(project, copy.deepcopy(lists))
    run = project.dbt("build", ab_now="2026-03-06")
    return SimpleNamespace(project=project, before=before, run=run, after=project.table("ab_results"))


def test_only_the_last_models_fail(days):
    assert not days.run.success
    failed = {name for name, status in days.run.statuses.items() if status in ("error", "skipped")}
    assert failed == {"ab_problems", "ab_monitor_problems"}


@pytest.mark.parametrize("name", BLOCKED)
def test_a_blocked_experiment_keeps_its_results_and_its_mistake_is_named(days, name):
    assert BLOCKED[name] in days.run.log
    before, after = (rows[rows.experiment == name].reset_index(drop=True) for rows in (days.before, days.after))
    assert len(before)
    assert after.equals(before)
    assert days.project.table("ab_health", experiment=name, check_name="blocked").status.item() == "fail"
    assert days.project.table("ab_experiments", experiment=name).decision.item() == "invalid"


@pytest.mark.parametrize("name", ["orders", "after_the_bad_row"])
def test_the_others_are_published(days, name):
    [latest] = days.after.query("experiment == @name and is_latest").itertuples()
    assert (latest.as_of_date.day, latest.control_mean, latest.mean) == (5, 10, 12)


def test_a_new_experiment_says_why_it_has_no_results(days):
    assert "a mistake in experiment 'future'" in days.project.table("ab_experiments", experiment="future").reason.item()


def test_a_tick_watches_and_then_fails(days):
    run = days.project.dbt("build", "--select", "tag:ab_monitor", ab_now="2026-03-05 20:00")
    assert run.statuses["ab_monitor_problems"] == "error"
    assert "unknown metric 'revenu'" in run.log
    assert days.project.table("ab_monitor", experiment="watched").window_start.max().hour == 19


def test_a_fault_inside_a_view_is_traced_to_its_table_and_observation(project):
    with_text = f"select * replace (amount::varchar as amount) from ({ORDERS}) union all select 1, '2026-03-03', 'n/a'"
    project.load(assigned=ASSIGNED.format(["checkout"]), orders=ORDERS, written=with_text)
    project.query("""
        drop table raw.orders;
        create view raw.orders as select * replace (cast(amount as double) as amount) from raw.written
    """)
    project.set_vars(ab_assignments=[{"source": ["raw", "assigned"], **ASSIGNMENTS}], ab_facts=[fact("orders")])
    project.define(**spending("orders"), experiments=[experiment("checkout", "orders")])
    named, _, error = project.dbt("run", "--select", "ab_plan", ab_now="2026-03-06").log.partition("'n/a'")
    assert error
    assert "the rows of 'orders' for fact 'orders', observation 'orders'" in named


def test_a_clock_set_past_the_end_does_not_silence_the_monitor(project):
    errors = f"""
        select user_id, seen + to_hours(hour) as ordered_at, 1 + hash(user_id, hour) % 3 as amount
        from {USERS}, range(200) hours (hour)
    """
    project.load(assigned=ASSIGNED.format(["ramp"]), errors=f"from ({errors}) where ordered_at < '2026-03-06'")
    project.set_vars(ab_assignments=[{"source": ["raw", "assigned"], **ASSIGNMENTS}], ab_facts=[fact("errors")])
    lists = spending("errors")
    lists["metrics"][0]["direction"] = "decrease"
    ramp = experiment("ramp", "errors", primary=[], guardrails=["errors"], end="2026-03-15", monitor=True)
    project.define(**lists, experiments=[ramp])
    for now in "2026-03-06", "2026-04-01":
        project.run("--select", "tag:ab_monitor", ab_now=now)

    tripled = "amount * if(user_id % 2 = 1 and ordered_at >= '2026-03-08', 3, 1)"
    project.load(errors=f"select * replace ({tripled} as amount) from ({errors})")
    project.run("--select", "tag:ab_monitor", ab_now="2026-03-08 12:00")

    assert project.table("ab_alerts", kind="harm").status.tolist() == ["open"]
    assert set(project.table("ab_monitor").window_start.dt.day) == set(range(2, 9))
