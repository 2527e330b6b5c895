"""Tables stored by an earlier release open whole. `format_1` is what 0.1.0 stored for the shop's finished experiment.

Never regenerate those files: a new format gets a folder of its own, and a migration that keeps this test passing.
"""

from pathlib import Path

import pandas as pd

from runs.shop import Shop, assert_same, editable_definitions

EXACT = ["metric", "dimension_value", "as_of_date", "units", "numerator", "denominator", "mean", "control_mean"]


def test_format_1_opens_without_its_raw_data(tmp_path, history):
    shop = Shop(tmp_path)
    shop.arrive(16)
    shop.query("drop schema raw cascade")
    for file in Path(__file__).with_name("format_1").iterdir():
        shop.query(f"create table {file.stem} as from read_parquet(?)", str(file))
    lists, _ = editable_definitions()
    shop.define(**{**lists, "experiments": lists["experiments"][:1]})

    shop.build(ab_now="2026-03-16")

    assert shop.status("finished") == "frozen"
    assert shop.alarms("finished", "stale_definition").empty
    found, computed_now = shop.numbers("finished"), dict(history.frozen)
    pd.testing.assert_frame_equal(found["ab_results"][EXACT], computed_now.pop("ab_results")[EXACT], rtol=1e-9)
    assert_same(found, computed_now)
