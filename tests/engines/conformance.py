"""The shop, which uses every feature, over three mornings on another warehouse and on DuckDB.

`make test-engines` runs it on Postgres and Spark. For a warehouse of your own, see docs/warehouses.md.
"""

import os
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import yaml
from scipy.stats import norm
from statsmodels.stats.proportion import test_proportions_2indep as two_shares

from bucketwise.notify.news import Deliveries, read_news
from engines import servers, shop
from engines.project import EngineProject
from engines.tables import TABLES, assert_same

TOLERANCE = 1e-8
MORNINGS = [shop.FIRST_RUN, "2026-03-10 16:00:00", shop.SECOND_RUN]
LAST = {"ab_now": MORNINGS[-1]}
TIMES = {"exposures": "seen_at", "events": "happened_at", "orders": "ordered_at"}
# Enough ended experiments for ab_impact to have something to shrink by.
HISTORY = [
    {"name": f"past_{number}", "key": "checkout", "start": f"2026-02-24 {2 * number}:00", "end": "2026-02-27"}
    | {"variants": [number % 2, 1 - number % 2], "secondary": ["revenue_per_user", "time_waited"], "cuped_days": 0}
    for number in range(11)
]


def own_target():
    profile = yaml.safe_load(Path(os.environ["PROFILES"]).expanduser().read_text())[os.environ["PROFILE"]]
    return nullcontext(profile["outputs"][os.environ.get("TARGET") or profile["target"]])


ENGINES = {"own": own_target} if os.environ.get("PROFILES") else {"spark": servers.spark, "postgres": servers.postgres}


@dataclass
class History:
    project: EngineProject
    duckdb: EngineProject
    mornings: list[tuple[dict, dict]]  # the tables of each
    logs: list[str]
    between: pd.DataFrame  # ab_results after a run that stopped halfway


def flattened(rows: pa.Table) -> pa.Table:
    """Not every warehouse has structs."""
    rows = rows.flatten()
    return rows.rename_columns([name.replace(".", "_") for name in rows.column_names])


def arrivals(name: str, rows: pa.Table) -> list[pa.Table]:
    """The rows that come before each morning. One in thirty of the last day's is a morning late."""
    if name not in TIMES:
        return [rows, rows[:0], rows[:0]]
    times = pd.to_datetime(rows[TIMES[name]].to_pandas(), utc=True)
    times += pd.to_timedelta((times.index % 30 == 0) * 20, "h")
    morning = sum((times >= pd.Timestamp(now, tz="UTC")).astype(int) for now in MORNINGS[:-1])
    return [rows.filter(pa.array(morning == number)) for number in range(len(MORNINGS))]


def set_up(project: EngineProject, tables: dict[str, pa.Table]) -> None:
    project.create(**{name: rows.schema for name, rows in tables.items()})
    shop.define(project)
    project.define("history", experiments=HISTORY)
    for name in "dbt_project.yml", "models/definitions.yml":
        project.write(name, (project.path / name).read_text().replace("device.", "device_").replace("item.", "item_"))


def build(project: EngineProject, now: str) -> tuple[str, dict[str, pd.DataFrame]]:
    """The middle morning leaves some experiments a day behind, and the monitor too."""
    is_partial = now == MORNINGS[1]
    flags = ["--exclude", "tag:ab_monitor"] if is_partial else []
    only = {"ab_only": ["carted", "tips"]} if is_partial else {}
    result = project.command("build", "--warn-error", *flags, ab_now=now, **only)
    assert result.exit_code == 0, result.output.partition("Completed with")[2] or result.output[-3000:] + repr(
        result.exception
    )
    return result.output, {name: project.table(name, **equal_to) for name, equal_to in TABLES.items()}


@pytest.fixture(scope="module", params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in ENGINES])
def history(request, tmp_path_factory):
    tables = {name: flattened(rows) for name, rows in shop.tables().items()}
    arriving = {name: arrivals(name, rows) for name, rows in tables.items()}

    def live(project):
        set_up(project, tables)
        for number, now in enumerate(MORNINGS):
            project.append(**{name: parts[number] for name, parts in arriving.items()})
            if number == 2:  # The oldest day of a running experiment expires.
                project.warehouse.execute(f"delete from {project.relation('ratings')} where rated_on < '2026-03-05'")
            yield build(project, now)

    folder = tmp_path_factory.mktemp("duckdb")
    duckdb = EngineProject(folder, {"type": "duckdb", "path": str(folder / "shop.duckdb"), "keep_open": False})
    expected = [found for _, found in live(duckdb)]
    with ENGINES[request.param]() as target:
        project = EngineProject(tmp_path_factory.mktemp(request.param), target)
        try:
            logs, found = zip(*live(project), strict=True)
            assert project.command("build", "--select", "+ab_metrics", **LAST).exit_code == 0
            yield History(project, duckdb, list(zip(found, expected, strict=True)), logs, project.table("ab_results"))
        finally:
            if request.param == "own":
                project.warehouse.drop_schema(project.relation("any"))


@pytest.mark.parametrize("morning", range(len(MORNINGS)))
@pytest.mark.parametrize("table", TABLES)
def test_equals_duckdb(history, morning, table):
    found, expected = history.mornings[morning]
    assert_same(found[table], expected[table], TOLERANCE)


def test_the_mornings_carry_freeze_and_outlive_their_rows(history):
    last = history.mornings[-1][0]
    assert [name for name, rows in last.items() if rows.empty] == []
    assert "frozen" in set(last["ab_experiments"].status)
    assert last["ab_impact"].expected_total.count() >= 20
    assert "kept its own copy" in history.logs[-1]
    assert history.project.table("ab_pieces").eval("computation_id != written_by").any()


def test_a_run_that_stops_early_leaves_the_results_readable(history):
    assert_same(history.between, history.mornings[-1][1]["ab_results"], TOLERANCE)


@pytest.mark.parametrize(
    "arguments",
    [
        "check --try conversion --population searches --days 7",
        "plan carted --metric load_p90 --population exposures --days 3",
        "find-seed later --population searches --metric conversion --seeds 50 --days 7",
        "export --out -",
        "notify --dry-run",
    ],
)
def test_commands_say_the_same(history, arguments):
    found, expected = (one.command(*arguments.split(), **LAST) for one in (history.project, history.duckdb))
    assert (found.exit_code, expected.exit_code) == (0, 0), found.output + expected.output
    assert found.stdout == expected.stdout


def test_the_report_is_written(history, tmp_path):
    result = history.project.command("report", "--out", str(tmp_path), **LAST)
    assert result.exit_code == 0, result.output
    assert "ranking" in (tmp_path / "index.html").read_text()


def test_deliveries_are_remembered(history):
    history.project.forget_adapter()
    warehouse = history.project.warehouse
    first, *others = news = read_news(warehouse)
    Deliveries(warehouse, read_only=False).record([first], "o'clock ${env:HOME}")
    history.project.forget_adapter()
    assert Deliveries(history.project.warehouse, read_only=True).unsent(news, "o'clock ${env:HOME}") == others


def test_the_analyses_run(history):
    assert history.project.dbt("compile", "--select", "resource_type:analysis").success
    files = list(history.project.path.glob("target/compiled/bucketwise/analyses/*.sql"))
    assert len(files) == 4
    for file in files:
        rows = history.project.query(file.read_text())
        assert "variant" in rows.columns, file.name
        if file.stem == "ab_own_slices":
            assert rows.p_value.tolist() == pytest.approx(2 * norm.sf(rows.z.abs()), rel=1e-6)
            assert len(rows)


def evaluated(project: EngineProject, expression: str, columns: dict[str, str], rows: list) -> list[float]:
    """A macro's SQL on each of these rows, on the warehouse."""
    constants = "{{ bucketwise.literal_rows(dict(columns, place='count'), rows) }}"
    template = f"select {{{{ bucketwise.{expression} }}}} as answer from ({constants}) as given order by place"
    sql = project.warehouse.render(template, columns=columns, rows=[[*row, n] for n, row in enumerate(rows)])
    return project.query(sql).answer.tolist()


@pytest.mark.parametrize("side", ["project", "duckdb"])
def test_z_score_and_p_value_are_scipys(history, side):
    project = getattr(history, side)
    project.forget_adapter()
    counts = [
        (120, 1000, 150, 1000),
        (7, 9, 1, 11),
        (0, 50, 3, 70),
        (10**9, 2 * 10**9, 10**9 + 9999, 2 * 10**9),
    ]
    expected = [two_shares(x2, n2, x1, n1, method="wald", correction=False).statistic for x1, n1, x2, n2 in counts]
    columns, undefined = dict.fromkeys(["x1", "n1", "x2", "n2"], "count"), [(0, 10, 0, 10), (0, 0, 1, 2)]
    found = evaluated(project, "z_score('x1', 'n1', 'x2', 'n2')", columns, counts + undefined)
    assert found == pytest.approx([*expected, np.nan, np.nan], rel=1e-6, nan_ok=True)

    scores = [-40, -1e-9, *np.linspace(-37, 37, 297).tolist()]
    found = evaluated(project, "p_value('z')", {"z": "float"}, [[score] for score in [*scores, None]])
    assert found == pytest.approx([*2 * norm.sf(np.abs(scores)), np.nan], rel=1e-6, abs=1e-290, nan_ok=True)


def test_a_plain_build_says_what_to_do_where_there_are_no_python_models(history):
    if history.project.type not in ("postgres", "spark"):
        pytest.skip("It has Python models.")
    run = history.project.dbt("build", "--select", "ab_plan", "ab_statistics")
    assert not run.success
    assert "Run `bucketwise build`" in run.log


def test_expressions_that_cannot_be_bound_are_named_in_sources_and_in_unbuilt_models(history):
    project = history.project
    files = {
        "seeds/gift_cards.csv": "user_id,worth\n1,20\n",
        "models/gifts.sql": "select user_id, worth from {{ ref('gift_cards') }}",
    }
    for name, text in files.items():
        project.write(name, text)
    observations = [
        {"name": "typo", "fact": "events", "where": "evnt = 'search'"},
        {"name": "gift_worth", "fact": "gifts", "value": "worth"},
        {"name": "gift_typo", "fact": "gifts", "value": "wroth"},
    ]
    project.define("typo", observations=observations)
    gifts = {"name": "gifts", "model": "gifts", "units": {"user": "user_id"}}
    written = yaml.safe_load((project.path / "dbt_project.yml").read_text())
    result = project.command("check", ab_facts=[*written["vars"]["ab_facts"], gifts], **LAST)
    for name in *files, "models/typo.yml":
        project.remove(name)
    assert result.exit_code == 1
    assert "found 2 problems" in result.output
    assert "observation 'gift_typo': `value: wroth` does not work on gifts" in result.output
    assert "observation 'typo': `where: evnt = 'search'` does not work on events" in result.output
