"""Rules that keep the macros portable, and their private parts private."""

import re
from collections import defaultdict

from harness import PACKAGE

SOURCES = {
    file.relative_to(PACKAGE): file.read_text()
    for folder in ["macros", "models", "analyses", "tests/data"]
    for file in (PACKAGE / folder).rglob("*.sql")
}
# Each is refused, or means something else, on one of DuckDB, BigQuery, Spark and Postgres.
NOT_PORTABLE = r"\bif\(|group by all|ignore nulls|\bqualify\b|\bfilter \(|::|\bcountif\(|\bwindow \w+ as\b|\* except"


def defined(text):
    return re.findall(r"{%-? macro (\w+)\(", text)


def test_a_private_macro_is_called_only_in_its_own_file():
    callers = defaultdict(set)
    for path, text in SOURCES.items():
        for name in re.findall(r"bucketwise\.(_\w+)", text):
            callers[name].add(path)
    assert callers == {name: {path} for path, text in SOURCES.items() for name in defined(text) if name[0] == "_"}


def test_each_dispatched_macro_has_a_default():
    names = [name for text in SOURCES.values() for name in defined(text)]
    dispatched = {name.partition("__")[2] for name in names if "__ab_" in name}
    assert dispatched == {name.partition("__")[2] for name in names if name.startswith("default__ab_")}


def test_only_the_dialect_knows_the_warehouse():
    for path, text in SOURCES.items():
        if "dialect" not in path.parts:
            sql = re.sub(r"(?s){#.*?#}|{%.*?%}|{{.*?}}", "", text)
            assert not re.findall(NOT_PORTABLE, sql), path
            assert not re.findall(r"target\.type|adapter\.type|bucketwise\.dialect\(", text), path
