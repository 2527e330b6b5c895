"""Random definitions over dirty data give what the per-unit reference gives, with optimisations and without.

SEEDS=0-40 pytest tests/counting/test_random.py tries more worlds than the default.
"""

import json
import math
import os
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pytest

from counting.bucket_tests import expected_tests
from counting.random_world import random_world
from counting.reference import DAY, Experiment, Slice, terms_of
from harness import Project

FIRST_SEED, LAST_SEED = map(int, os.environ.get("SEEDS", "0-1").split("-"))
KEY = ["experiment", "metric", "dimension", "dimension_value", "as_of_date", "variant"]
DESCRIBE_PLAN = """
{% macro describe_plan() %}
    {% set plan = bucketwise.current_run() %}
    {% do print(tojson({
        'known': bucketwise.optimisations().values() | sum(start=[]),
        'used': plan.optimisations.plan + plan.passes | sum('optimised_by', []),
        'widths': plan.passes | map(attribute='width') | list,
    })) %}
{% endmacro %}
"""


@dataclass
class Cell:
    """What the reference expects of one metric, slice and day. Arrays are by variant, quantity and bucket."""

    experiment: Experiment
    metric: dict
    part: Slice
    day: object
    sums: np.ndarray
    pre_sums: np.ndarray | None = None
    quantiles: list | None = None

    @property
    def is_latest(self):
        return self.day == self.experiment.days[-1]

    @property
    def has_history(self):
        return self.pre_sums[:, 1].any() and self.pre_sums[:, 2].any()

    def key(self, arm):
        variant = self.experiment.variants[arm]
        return self.experiment.name, self.metric["name"], self.part.dimension, self.part.value, self.day, variant

    def totals(self, arm):
        units, numerator, denominator = self.sums[arm].sum(axis=1)
        if self.quantiles:
            return {"units": units, "mean": self.quantiles[arm]}
        return {
            "units": units,
            "numerator": numerator,
            "denominator": denominator,
            "mean": ratio(numerator, denominator),
        }


def ratio(numerator, denominator):
    return numerator / denominator if denominator else math.nan


def quantile(rows, q):
    values = [row.value for row in rows if row.value is not None]
    return np.quantile(values, q) if values else math.nan


def cells_of(experiment, metric):
    terms = terms_of(metric)
    caps, pre_caps = experiment.caps(metric), experiment.caps(metric, pre_period=True)
    for part in experiment.slices_of(metric):
        for day in experiment.days:
            cell = Cell(experiment, metric, part, day, experiment.buckets(metric, part, day, caps))
            if "quantile" in metric:
                units = experiment.joined(metric, part, day)
                arms = [[unit for unit in units if unit.variant == variant] for variant in experiment.variants]
                cell.quantiles = [quantile(experiment.rows(terms[0], arm, part, day), terms[0]["q"]) for arm in arms]
            elif experiment.block["cuped_days"]:
                cell.pre_sums = experiment.buckets(metric, part, day, pre_caps, pre_period=True)
            yield cell


def by_key(frame, key=KEY):
    frame[key[4]] = frame[key[4]].dt.date
    rows = {tuple(row[name] for name in key): row for row in frame.to_dict("records")}
    assert len(rows) == len(frame), "keys repeat"
    return rows


def differences(cell, arm, row, expected, prefix="", tolerance=1e-9):
    for column, value in expected.items():
        found = math.nan if row[prefix + column] is None else row[prefix + column]
        if not (
            math.isclose(found, value, rel_tol=tolerance, abs_tol=1e-9) or math.isnan(found) == math.isnan(value) == 1
        ):
            yield cell, f"{cell.key(arm)}: {prefix}{column} is {found}, not {value}"


def assert_none(faults):
    """Shows the first fault of each metric, beside its definition."""
    first = {(cell.experiment.name, cell.metric["name"]): f"{fault}\n    {cell.metric}" for cell, fault in faults[::-1]}
    if faults:
        pytest.fail("\n".join(first.values()))


@pytest.fixture(scope="module", params=range(FIRST_SEED, LAST_SEED + 1))
def world(request):
    return random_world(request.param)


@pytest.fixture(scope="module", params=["optimised", "plain"])
def project(request, world, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("random"), connection_zone="Pacific/Auckland")
    project.load(**{name: pa.Table.from_pylist(rows) for name, rows in world.tables.items()})
    project.set_vars(**world.vars)
    project.define(observations=world.observations, metrics=world.metrics, experiments=world.experiments)
    project.write("macros/describe_plan.sql", DESCRIBE_PLAN)
    project.set_vars(ab_optimisations_off="all" if request.param == "plain" else [])
    project.plan = json.loads(re.search("{.*}", project.dbt("run-operation", "describe_plan").log)[0])
    project.run()
    return project


@pytest.fixture(scope="module")
def experiments(world):
    return [Experiment(world, block) for block in world.experiments]


@pytest.fixture(scope="module")
def cells(experiments):
    return [
        cell for experiment in experiments for metric in experiment.metrics for cell in cells_of(experiment, metric)
    ]


@pytest.fixture(scope="module")
def results(project):
    return by_key(project.query("select * from ab_results"))


def test_it_reaches_every_optimisation_or_none_and_fills_a_block(project):
    assert set(project.plan["used"]) == (set() if project.vars["ab_optimisations_off"] else set(project.plan["known"]))
    assert max(project.plan["widths"]) == 48


def test_totals_of_every_metric_slice_and_day(cells, results):
    faults, known = [], set()
    for cell in cells:
        for arm in range(1, len(cell.sums)):
            known.add(cell.key(arm))
            if row := results.get(cell.key(arm)):
                faults += differences(cell, arm, row, cell.totals(arm))
                faults += differences(cell, arm, row, cell.totals(0), "control_")
            elif cell.sums[[0, arm], 1].any() or cell.part.dimension == "all":
                faults.append((cell, f"{cell.key(arm)} is missing"))
    assert_none(faults)
    assert not results.keys() - known
    assert {"(none)", "(other)"} <= {key[3] for key in results}


def test_every_bucket(project, cells):
    """On the last day of each slice, and on every day of the whole population."""
    rows = project.query(
        f"""
        select {", ".join(KEY)}, count(*) as buckets, bool_or(pre_numerator is not null) as has_pre_period,
            list([bucket, units, numerator, denominator, coalesce(pre_numerator, 0), coalesce(pre_denominator, 0)])
                filter (where units <> 0 or numerator <> 0 or denominator <> 0) as filled
        from ab_buckets
        where is_latest or dimension = 'all'
        group by all
        """
    )
    assert set(rows.buckets) == {200}
    found, faults = by_key(rows), []
    for cell in cells:
        if cell.quantiles or not (cell.is_latest or cell.part.dimension == "all"):
            continue
        for arm, expected in enumerate(cell.sums):
            row, sums = found.get(cell.key(arm)), np.zeros((5, 200))
            if not row and not expected[1].any():
                continue
            for bucket, *values in [] if row["filled"] is None else row["filled"]:
                sums[:, int(bucket)] = values
            if not np.allclose(sums[:3], expected):
                faults.append((cell, f"{cell.key(arm)}: buckets differ"))
            if cell.pre_sums is None:
                assert not row["has_pre_period"]
            elif (row["has_pre_period"] or cell.has_history) and not np.allclose(sums[3:], cell.pre_sums[arm, 1:]):
                faults.append((cell, f"{cell.key(arm)}: buckets of the pre-period differ"))
    assert_none(faults)


def test_each_day_alone(project, cells):
    daily = by_key(project.query("select *, date as as_of_date from ab_daily"))
    faults, known = [], set()
    for cell in cells:
        terms, experiment = terms_of(cell.metric), cell.experiment
        if any(term.keys() - {"sum", "of", "q"} for term in terms):
            continue
        for arm, variant in enumerate(experiment.variants):
            units = [unit for unit in experiment.joined(cell.metric, cell.part, cell.day) if unit.variant == variant]
            sides = [
                [r for r in experiment.rows(term, units, cell.part, cell.day) if r.day == cell.day] for term in terms
            ]
            numerator, denominator = [*(sum(row.value or 0 for row in rows) for rows in sides), len(units)][:2]
            expected = {
                "units": len(units),
                "new_units": sum(unit.entry >= experiment.end_of(cell.day - DAY) for unit in units),
                "mean": quantile(sides[0], terms[0]["q"]) if cell.quantiles else ratio(numerator, denominator),
                "row_count": sum(not cell.quantiles or row.value is not None for row in sides[0]),
            }
            known.add(cell.key(arm))
            if row := daily.get(cell.key(arm)):
                faults += differences(cell, arm, row, expected)
            elif expected["row_count"]:
                faults.append((cell, f"{cell.key(arm)} is missing"))
    assert_none(faults)
    assert daily
    assert not daily.keys() - known


def test_units_in_several_variants_are_counted(project, experiments):
    health = project.table("ab_health", check_name="multiple_variants", is_latest=True)
    assert dict(zip(health.experiment, health.value, strict=True)) == {
        experiment.name: experiment.in_several_variants for experiment in experiments
    }


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_statistics_equal_scipy_on_the_same_buckets(cells, results):
    faults, checked = [], Counter()
    latest = [cell for cell in cells if cell.is_latest and not cell.quantiles]
    for cell in (cell for cell in latest if cell.part.value in ("all", "ios", "cars", "cars, DE")):
        for arm in range(1, len(cell.sums)):
            pre_sums = None if cell.pre_sums is None else cell.pre_sums[[0, arm]]
            if expected := expected_tests(cell.metric, cell.sums[[0, arm]], pre_sums):
                faults += differences(cell, arm, results[cell.key(arm)], expected, tolerance=1e-5)
                checked.update(expected.keys())
    assert_none(faults)
    assert min(checked[name] for name in ["p_value", "mw_p_value", "z_p_value", "variance_reduction"]) >= 3


def test_no_number_is_nan_or_infinite(project):
    for table in "ab_results", "ab_daily", "ab_health":
        numbers = project.query(f"describe {table}").query("column_type == 'DOUBLE'").column_name
        condition = " or ".join(f'not isfinite("{name}")' for name in numbers)
        assert project.query(f"select * from {table} where {condition}").empty
    assert project.query("select * from ab_results where p_value is null and note is null").empty
