"""Turns the tables into the report's files: a front page, a page per experiment, and what they share."""

import hashlib
import re
from collections.abc import Callable
from functools import partial
from importlib.resources import files

import jinja2
import pyarrow as pa
import pyarrow.compute as pc

from bucketwise.report.health import check_histories
from bucketwise.report.tables import Reader, Row

FRONT_PAGE = "index.html"
TABLES_FOR_SCRIPTS = ["results", "daily", "histograms", "windows"]


def report_files(reader: Reader) -> dict[str, Callable[[], str]]:
    """What makes the text of each file, by name. The front page is last, so that it never links to a missing one."""
    templates = _templates(reader.glossary)
    experiments = [summary | {"page": _page_name(summary["experiment"])} for summary in reader.experiments]

    def render_page(experiment: Row) -> str:
        tables = reader.details(experiment["experiment"])
        return templates.get_template("experiment.html").render(
            experiment=experiment,
            checks=check_histories(tables["health"].to_pylist()),
            harmed_slices=_harmed_slices(tables["results"]),
            data={name: tables[name].to_pydict() for name in TABLES_FOR_SCRIPTS},
        )

    shared = [*(files(__package__) / "static").iterdir(), files("plotly") / "package_data" / "plotly.min.js"]
    return {
        **{file.name: partial(file.read_text, "utf-8") for file in shared},
        **{experiment["page"]: partial(render_page, experiment) for experiment in experiments},
        FRONT_PAGE: partial(templates.get_template("front.html").render, groups=_by_metric_set(experiments)),
    }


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


def _harmed_slices(results: pa.Table) -> list[Row]:
    """Slices in which a primary metric or a guardrail is worse, though it is not for everyone."""
    is_harmed = pc.field("is_latest") & (pc.field("role") != "secondary") & (pc.field("verdict") == "worse")
    harmed = results.filter(is_harmed).to_pylist()
    for_everyone = {(row["metric"], row["variant"]) for row in harmed if row["dimension"] == "all"}
    return [row for row in harmed if (row["metric"], row["variant"]) not in for_everyone]
