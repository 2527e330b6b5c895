"""The calibration's numpy scores are those of the monitor's SQL."""

import hashlib

import numpy as np
import pandas as pd
import pytest

from benchmarks.monitor_calibration import QUANTILES, WARM_UP, scores, simulate

FINDINGS = """
{% if execute %}
{% set stages = bucketwise.share_rows(bucketwise.ticks()) + bucketwise.finding_stages(bucketwise.ticks()[0]) %}
{{ bucketwise.query_sql({'stages': stages, 'select': 'from findings'}) }}
{% endif %}
"""


def test_the_mirror_scores_as_the_sql_does(project):
    ramp = simulate(np.random.default_rng(3), 30, 1000, slowdown=0.1)
    digests = (hashlib.md5(f"bucketwise:ramp:{user}".encode()).hexdigest() for user in ramp.user)
    ramp.bucket = np.array([int(digest[:8], 16) % 200 for digest in digests])
    loads = pd.DataFrame(vars(ramp)).assign(loaded_at=pd.Timestamp("2026-03-02") + pd.to_timedelta(ramp.hour, "h"))
    project.load(loads=loads)
    table = {"source": ["raw", "loads"], "timestamp": "loaded_at"}
    project.set_vars(
        ab_assignments=[table | {"unit": "user", "unit_id": "user", "experiment": "'ramp'", "variant": "arm"}],
        ab_facts=[table | {"name": "loads", "units": {"user": "user"}, "dimensions": ["page"]}],
    )
    metrics = [
        {"name": name, "quantile": {"of": "ms", "q": q}, "direction": "decrease"} for name, q in QUANTILES.items()
    ]
    experiment = {"name": "ramp", "start": "2026-03-02", "dimensions": ["page"], "monitor": True}
    variants = [{"name": 0, "weight": 90}, {"name": 1, "weight": 10}]
    project.define(
        observations=[
            {"name": "loads", "fact": "loads"},
            *({"name": name, "fact": "loads", "value": name} for name in ["ms", "revenue"]),
        ],
        metrics=[*metrics, {"name": "revenue_per_load", "numerator": "revenue", "denominator": "loads"}],
        experiments=[experiment | {"variants": variants, "guardrails": [*QUANTILES, "revenue_per_load"]}],
    )

    project.write("models/findings.sql", FINDINGS)
    for look in [0, 150]:
        now = pd.Timestamp("2026-03-02") + pd.Timedelta(hours=WARM_UP + look / 6)
        project.run("--select", "findings", ab_now=str(now))
        findings = project.table("findings")
        mirrored = {key: pair for key, pair in scores(ramp, np.array([look])).items() if not np.isnan(pair[0])}

        assert len(findings) == len(mirrored) > 4
        for row in findings.itertuples():
            z, passing = mirrored[row.metric, row.dimension_value, -row.period]
            assert (row.z, row.passing_score) == pytest.approx((z.item(), passing.item()))
