"""`bucketwise plan --baseline`, and what the command does before it needs dbt."""

import subprocess
import sys
from math import ceil

import pytest
from statsmodels.stats.power import NormalIndPower
from statsmodels.stats.proportion import power_proportions_2indep, samplesize_proportions_2indep_onetail

from bucketwise.planning.power import Baseline, Sizing


def last_row(result):
    assert result.exit_code == 0, result.output
    return result.stdout.strip().splitlines()[-1].replace(",", "").split()


@pytest.mark.parametrize(
    ("rate", "lift", "alpha", "power"),
    [(0.1, 0.05, 0.05, 0.8), (0.002, 0.5, 0.01, 0.9), (0.6, -0.1, 0.1, 0.7), (0.9, 0.1, 0.05, 0.8)],
)
def test_equal_arms_agree_with_statsmodels(command, rate, lift, alpha, power):
    expected = samplesize_proportions_2indep_onetail(rate * lift, rate, power, alpha=alpha)
    row = last_row(command(None, "plan", "--baseline", rate, "--lift", lift, "--alpha", alpha, "--power", power))
    assert [int(cell) for cell in row[2:]] == [ceil(expected), ceil(expected), 2 * ceil(expected)]


@pytest.mark.parametrize("lift", [0.05, -0.05])
def test_unequal_arms_have_the_power_by_statsmodels(command, lift):
    row = last_row(command(None, "plan", "--baseline", "10%", "--lift", lift, "--weights", "90/10"))
    control, variant = int(row[2]), int(row[3])
    assert control / variant == pytest.approx(9, rel=1e-3)
    # statsmodels has the pooled test alone. A verdict needs the unpooled one too, which costs a few more units.
    assert 0.799 < power_proportions_2indep(0.1 * lift, 0.1, variant, ratio=control / variant).power < 0.812


def test_a_mean_agrees_with_statsmodels():
    control = NormalIndPower().solve_power(effect_size=0.02 * 30 / 80, alpha=0.05, power=0.8, ratio=0.25)
    sizing, baseline = Sizing((80, 20), 0.05, 0.8), Baseline(30, 80**2)
    assert sizing.units_needed(baseline, 0.02) == pytest.approx(control * 1.25, rel=1e-4)
    assert sizing.detectable_lift(baseline, control * 1.25, sign=1) == pytest.approx(0.02, rel=1e-4)


def test_more_variants_share_alpha(command):
    expected = samplesize_proportions_2indep_onetail(0.01, 0.1, 0.8, alpha=0.025)
    row = last_row(command(None, "plan", "--baseline", "10%", "--lift", "10%", "--weights", "1,1,1"))
    assert int(row[-1]) == 3 * ceil(expected)


def test_units_give_the_lift_back(command):
    units = 2 * round(samplesize_proportions_2indep_onetail(0.005, 0.1, 0.8))
    assert last_row(command(None, "plan", "--baseline", "10%", "--units", units))[0] == "+5.00%"


def test_a_rate_cannot_pass_one(command):
    assert last_row(command(None, "plan", "--baseline", "90%")) == ["+20.00%", "-", "-", "-", "-"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--baseline 10", "10 is ambiguous. Write 10%."),
        ("--baseline 0.1 --lift 2", "2 is ambiguous. Write 2% or 200%."),
        ("--baseline 0.1 --lift 1", "1 is ambiguous"),
        ("--baseline 0", "not in the range"),
        ("--baseline nan", "not a number"),
        ("--baseline 0.1 --lift 0", "--lift of 0"),
        ("--baseline 0.1 --weights 100", "two or more positive numbers"),
        ("--baseline 0.1 --weights a,b", "two or more positive numbers"),
        ("--baseline 0.1 --share 0.5", "no use for: share"),
        ("--baseline 0.1 --lift 5% --units 100", "not both"),
        ("--metric orders", "Give --population"),
    ],
)
def test_bad_options_are_refused(command, arguments, message):
    result = command(None, "plan", *arguments.split())
    assert result.exit_code == 2
    assert message in result.output


@pytest.mark.parametrize(
    ("arguments", "unwanted"), [(["--help"], {"dbt", "numpy", "pyarrow"}), (["plan", "--baseline", "0.1"], {"dbt"})]
)
def test_only_what_is_needed_is_imported(tmp_path, arguments, unwanted):
    code = f"import sys, bucketwise.cli as c; c.main({arguments}, standalone_mode=False); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert "bucketwise.cli" in output.split()
    assert not unwanted & set(output.splitlines()[-1].split())
