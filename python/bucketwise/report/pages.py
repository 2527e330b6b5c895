"""Turns the tables into the report's files: a front page, a page per experiment, and what they share."""

import hashlib
import re
from importlib.resources import files

import jinja2

from bucketwise.report.health import check_histories
from bucketwise.report.tables import Row, Tables, harmed_slices, of_experiment, summaries

FRONT_PAGE = "index.html"
TABLES_FOR_SCRIPTS = ["results", "daily", "histograms", "windows"]


def render_report(tables: Tables) -> dict[str, str]:
    """The text of each file, by name."""
    templates = _templates(tables["glossary"].to_pylist())
    experiments = [summary | {"page": _page_name(summary["experiment"])} for summary in summaries(tables)]
    shared = [*(files(__package__) / "static").iterdir(), files("plotly") / "package_data" / "plotly.min.js"]
    report = {file.name: file.read_text("utf-8") for file in shared}
    report[FRONT_PAGE] = templates.get_template("front.html").render(groups=_by_metric_set(experiments))
    for experiment in experiments:
        own = {name: of_experiment(tables[name], experiment["experiment"]) for name in ["health", *TABLES_FOR_SCRIPTS]}
        report[experiment["page"]] = templates.get_template("experiment.html").render(
            experiment=experiment,
            checks=check_histories(own["health"].to_pylist()),
            harmed_slices=harmed_slices(own["results"]),
            data={name: own[name].to_pydict() for name in TABLES_FOR_SCRIPTS},
        )
    return report


def render_signpost(folder: str) -> str:
    """A page that leads to the front page in a folder beside it."""
    return _templates([]).get_template("signpost.html").render(front_page=f"{folder}/{FRONT_PAGE}")


def _templates(glossary: list[Row]) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"default": str, "separators": (",", ":")}
    templates.globals["glossary"] = {
        topic: {entry["name"]: entry for entry in glossary if entry["topic"] == topic}
        for topic in sorted({entry["topic"] for entry in glossary})
    }
    return templates


def _page_name(experiment: str) -> str:
    """Safe on any file system, and different for names that differ only in case or punctuation."""
    slug = re.sub(r"[^a-z0-9_]+", "-", experiment.lower())[:80]
    if slug != experiment:
        slug += "-" + hashlib.sha256(experiment.encode()).hexdigest()[:8]
    return f"experiment-{slug}.html"


def _by_metric_set(experiments: list[Row]) -> dict[str, list[Row]]:
    """An experiment is under each of its sets. Those with none come last, under ''."""
    groups: dict[str, list[Row]] = {}
    for experiment in experiments:
        for name in (experiment["metric_sets"] or "").split(","):
            groups.setdefault(name.strip(), []).append(experiment)
    return dict(sorted(groups.items(), key=lambda group: (not group[0], group[0])))
