import gc
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import bucketwise
from analysis.world import MONDAY, PerUnit, World, amounts, people, rows_of, warehouse
from bucketwise.analysis import analyse, frames, results
from bucketwise.analysis.sums import Sums
from bucketwise.analysis.table import SCHEMA
from bucketwise.stats import Reason

ROOT = Path(__file__).parents[2]
KEY = [
    "computation_id",
    "kind",
    "metric",
    "variant",
    "control",
    "slice",
    "check_name",
    "subject",
    "insight",
    "dimension_value",
    "day",
]


def rich_world(seed):
    """Three arms, a wide block, CUPED, a margin, and an effect on one platform alone."""
    units = people([900, 900, 900], seed=seed)
    before = amounts(units, [0, 0, 0], seed)
    metrics = {
        "spend": PerUnit(
            before + 30 * ((units.arm == 1) & (units.platform == "ios")).to_numpy() + amounts(units, [0] * 3, 7),
            "primary",
            before=before,
        ),
        "speed": PerUnit(amounts(units, [0, 0, 0.1], 8), "guardrail", margin=0.05),
        "visits": PerUnit(amounts(units, [0, 0.02, 0], 9)),
        "clicks": PerUnit(amounts(units, [0, 0, -0.03], 10)),
    }
    return World(units, metrics, weights=(1 / 3,) * 3)


@pytest.fixture(scope="module")
def worlds():
    return [rich_world(1), World(people([0, 0]), {"spend": PerUnit(np.zeros(0), "primary")}), rich_world(2)]


@pytest.fixture(scope="module")
def rows(worlds):
    return rows_of(*worlds)


def test_results_are_cumulative_and_labelled(worlds, rows):
    units = worlds[0].units.assign(value=worlds[0].metrics["visits"].values)
    found = rows.query("computation_id == 1 and kind == 'result' and metric == 'visits'")
    assert len(found) == 2 * 4 * 7
    for row in found.itertuples():
        in_slice = units[(units.platform == row.dimension_value) | (row.dimension == "all")]
        for prefix, arm in [("", "abc".index(row.variant)), ("control_", 0)]:
            so_far = in_slice[(in_slice.arm == arm) & (in_slice.day <= row.day)]
            today = so_far[so_far.day == row.day]
            figures = [getattr(row, prefix + name) for name in ("units", "mean", "new_units", "day_rows", "day_mean")]
            expected = [len(so_far), so_far.value.mean(), len(today), len(today), today.value.sum() / len(so_far)]
            assert figures == pytest.approx(expected)


@pytest.mark.parametrize("batch_values", [1, 600_000, 2_400_000])
def test_batch_size_changes_nothing(worlds, rows, batch_values, monkeypatch):
    sizes = []

    def read(*arguments, read=frames.read, **options):
        table = read(*arguments, **options)
        sizes.append(table.num_rows * table.num_columns)
        return table

    monkeypatch.setattr(frames, "read", read)
    monkeypatch.setattr(results, "OUTPUT_ROWS", 50)
    batched = rows_of(*worlds, batch_values=batch_values)
    pd.testing.assert_frame_equal(*(table.sort_values(KEY, ignore_index=True) for table in (batched, rows)))
    one_slice = 3 * 7 * 200 * (6 + 12)
    assert max(sizes) <= max(batch_values, one_slice)


@pytest.mark.parametrize("days_carried", [0, 3])
def test_sums_are_freed_without_waiting_for_the_cycle_collector(worlds, days_carried):
    """It runs by the count of objects, not their size, so arrays in a cycle pile up from one experiment to the next."""

    def count():
        return sum(type(thing) is Sums for thing in gc.get_objects())

    gc.disable()
    try:
        before = count()
        rows_of(worlds[0], tested_from={1: MONDAY + days_carried})
        assert count() == before
    finally:
        gc.enable()


def test_small_experiments_share_their_reads(monkeypatch):
    conditions = []

    def read(frame, columns, where, read=frames.read, **options):
        conditions.extend([where] * ("block" in columns))
        return read(frame, columns, where, **options)

    monkeypatch.setattr(frames, "read", read)
    found = rows_of(*[World(people([5, 5]), {"x": PerUnit(np.ones(10))})] * 20)
    assert len(conditions) == 1
    assert found.query("kind == 'experiment'").computation_id.tolist() == list(range(1, 21))


def test_an_experiment_without_units_has_every_row_with_a_note(rows):
    empty = rows.query("computation_id == 2 and kind == 'result'")
    assert empty[["variant", "dimension", "day"]].values.tolist() == [["b", "all", day] for day in range(7)]
    assert empty["mean"].isna().all()
    assert (empty.units == 0).all()
    assert empty.message.str.contains("no units").all()


def test_a_run_with_nothing_to_compute_gives_an_empty_table():
    table = analyse(*warehouse()).read_all()
    assert (table.num_rows, table.schema) == (0, SCHEMA)


def test_an_experiment_without_metrics_still_has_health_and_a_decision():
    found = rows_of(World(people([100, 100])))
    assert set(found.kind) == {"health", "experiment"}


def test_infinite_data_gives_nulls_with_a_note_and_spares_other_metrics():
    units = people([300, 300])
    values = amounts(units, [0, 0])
    broken = np.where(np.arange(600) == units.day.eq(3).idxmax(), np.inf, values)
    table = analyse(*warehouse(World(units, {"broken": PerUnit(broken), "sound": PerUnit(values)}))).read_all()
    assert not any(
        isinstance(value, float) and not np.isfinite(value) for row in table.to_pylist() for value in row.values()
    )
    whole = table.to_pandas().query("kind == 'result' and dimension == 'all'")
    assert whole.query("metric == 'broken'").lift.isna().tolist() == [False] * 3 + [True] * 4
    assert whole[whole.lift.isna()].message.str.contains("infinity").all()
    assert whole.query("metric == 'sound'").lift.notna().all()


def test_every_reason_has_a_note():
    assert set(results.NOTES) == set(Reason) - {Reason.NONE}


def test_a_differing_slice_is_named_with_its_lift_and_the_rest(rows):
    insight = rows.query("computation_id == 1 and insight == 'slice_differs'").squeeze()
    assert (insight.variant, insight.metric, insight.dimension_value) == ("b", "spend", "ios")
    assert (insight.value, insight.reference_value) == pytest.approx((0.15, 0), abs=0.035)
    assert re.fullmatch(
        r"The effect of b on spend differs where platform is ios: \+1\d\.\d% there, .*% elsewhere\.", insight.message
    )


def test_a_deciding_bucket_is_named():
    units = people([2000, 2000])
    values = amounts(units, [0, 0.05])
    values[0] = 20_000
    found = rows_of(World(units, {"spend": PerUnit(values, "primary")}))
    insight = found.query("insight == 'one_bucket'").squeeze()
    assert insight.bucket == units.bucket[0]
    assert f"Without bucket {units.bucket[0]} of a" in insight.message
    assert insight.message.endswith("the verdict is better.")


def test_a_fading_lift_is_dated():
    units = pd.concat([people([500, 500]).assign(day=day, is_entry=day == 0) for day in range(8)])
    values = amounts(units, [0, 0]) + 30 * ((units.arm == 1) & (units.day < 4)).to_numpy()
    insight = (
        rows_of(World(units, {"spend": PerUnit(values, "primary")}, days=8)).query("insight == 'fading'").squeeze()
    )
    assert insight.value < insight.reference_value
    assert "is fading" in insight.message
    assert "before 2026-03-06" in insight.message


def test_pandas_is_not_imported(worlds, tmp_path):
    _, tables, _ = warehouse(*worlds)
    for name, relation in tables._asdict().items():
        relation.write_parquet(str(tmp_path / f"{name}.parquet"))
    script = """
import sys, duckdb
from bucketwise.analysis import Tables, analyse
tables = Tables(*(duckdb.read_parquet(f"{name}.parquet") for name in Tables._fields))
rows = analyse(duckdb.connect(), tables, [1]).read_all()
print(rows.num_rows > 0, sorted({"pandas", "scipy.stats"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "True []"


class Dbt:
    def config(self, **_):
        pass

    def ref(self, package, name):
        return name


@pytest.fixture
def model():
    names = {}
    exec((ROOT / "models/statistics/ab_statistics.py").read_text(), names)
    return names


def test_the_versions_agree(model):
    version = yaml.safe_load((ROOT / "dbt_project.yml").read_text())["version"]
    assert model["VERSION"] == bucketwise.__version__ == version
    assert f"release() %}}{{{{ return('{version}')" in (ROOT / "macros/storage/stored_experiments.sql").read_text()


def test_another_version_of_the_library_stops_the_model(model, monkeypatch):
    monkeypatch.setattr(bucketwise, "__version__", "9.9.9")
    with pytest.raises(RuntimeError, match=r"its Python library is 9\.9\.9.*pip install"):
        model["model"](Dbt(), None)


def test_a_missing_library_stops_the_model(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "bucketwise", None)
    with pytest.raises(RuntimeError, match=r"not installed.*pip install"):
        model["model"](Dbt(), None)
