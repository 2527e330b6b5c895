"""A small shop whose right answers are plain: each user spends 10 in control and 12 in the variant."""

import yaml

from harness import Project

NOW = "2026-03-06 06:00"
USERS = """(
    select n as user_id, n % 2 as arm, timestamp '2026-03-02 01:00' + to_minutes(n * 14) as seen from range(400) t(n)
)"""
ASSIGNED = f"select user_id, test, ['control', 'variant'][arm + 1] as variant, seen from {USERS}, unnest({{}}) u(test)"
ORDERS = f"select user_id, seen + interval 1 minute as ordered_at, 10 + 2 * arm as amount from {USERS}"
ASSIGNMENTS = {"unit": "user", "unit_id": "user_id", "experiment": "test", "variant": "variant", "timestamp": "seen"}


def fact(name, **settings):
    table = {} if "model" in settings else {"source": ["raw", name]}
    return {"name": name, "timestamp": "ordered_at", "units": {"user": "user_id"}, **table, **settings}


def experiment(name, metric, **settings):
    return {"name": name, "start": "2026-03-02", "variants": ["control", "variant"], "primary": [metric], **settings}


def spending(*facts):
    """An observation and a metric for each fact, under its name."""
    return {
        "observations": [{"name": name, "fact": name, "value": "amount"} for name in facts],
        "metrics": [{"name": name, "numerator": name} for name in facts],
    }


def means(project: Project, table="ab_results") -> dict:
    rows = project.table(table, is_latest=True, dimension="all")
    return {(row.experiment, row.metric): (row.control_mean, row.mean) for row in rows.itertuples()}


def edit_profile(project: Project, **targets) -> None:
    """Adds or changes targets, each of which starts as a copy of `dev`."""
    profiles = yaml.safe_load((project.path / "profiles.yml").read_text())
    outputs = profiles["shop"]["outputs"]
    outputs.update({name: outputs["dev"] | settings for name, settings in targets.items()})
    project.write("profiles.yml", profiles)
