"""Dialect pieces on Google's reference implementation. The emulator would give them DuckDB's meaning."""

import hashlib

from bigquery.emulator.analyzer import evaluate
from bigquery.emulator.engine import Engine
from bigquery.project import emulated, flags
from bucketwise.warehouse import Warehouse
from harness import Project

TEXTS = ["it's", 'a "b"', "back\\slash\\", "\\n", "two\nlines\r\n", "\x0b\x85\u2028", "é☃😀", "'; drop -- ", "", "{x}"]
MIDNIGHTS = ["2026-03-02 00:00:00", " 2026-3-2T00:00:00.000Z", "2026-03-02T02:00:00+02:00", "2026-03-01 16:00:00-0800"]
MIDNIGHTS += ["2026-03-02 00:00", "2026-03-02T02:00+02:00", "2026-03-02 00:00:00 UTC", "2026-03-02T00:00:00.000000000Z"]
ONE_TO_FIVE = "'(select ' ~ {} ~ ' from (' ~ bucketwise.integers(1, 5) ~ '))'"
NUMBER = "bucketwise.as_number(\"cast('{}' as \" ~ bucketwise.type_of('float') ~ ')', 'float')"
PERCENTILE = (
    "'(select round(quantile, 9) from (' ~ bucketwise.percentiles("
    "'(select 1 as arm, n from (' ~ bucketwise.integers(1, 5) ~ ')) as amounts', 'arm', "
    "dict(quantile=('{}', {}))) ~ '))'"
)
UUID = "0a1b2c3d-4e5f-6a7b-8c9d-0e1f2a3b4c5d"
IDS = {"": None, "  ": None, " 7 ": "7", "aB": "aB", UUID.upper(): UUID, f" {UUID.upper()}": UUID}
EXPECTED = [
    *[(f"bucketwise.text(texts[{n}]) | indent(4)", text) for n, text in enumerate(TEXTS)],
    ("bucketwise.hash32(\"'é:7'\")", int(hashlib.md5("é:7".encode()).hexdigest()[:8], 16)),
    ("bucketwise.as_text('1 = 1', 'boolean')", "true"),
    ("bucketwise.as_text('7e0', 'float')", "7"),
    ("bucketwise.as_text('1e15', 'float')", "1000000000000000"),
    ("bucketwise.as_text('25e-2', 'float')", "0.25"),
    ("bucketwise.as_text('cast(100 as numeric)', 'decimal')", "100"),
    ("bucketwise.as_text('cast(10.05 as numeric)', 'decimal')", "10.05"),
    ("bucketwise.id_as_text('cast(420 as numeric)')", "420"),
    ("bucketwise.id_as_text('42e0')", "42"),
    ("bucketwise.id_as_text(\"'1.0'\")", "1.0"),
    (NUMBER.format("nan"), None),
    (NUMBER.format("-1.7e308") + " ~ ' * 2'", float("-inf")),
    ("bucketwise.quotient(1772409599999999, 86400000000)", 20513),
    ("bucketwise.day_of_date(bucketwise.date_of_day(20514))", 20514),
    ("bucketwise.moment_of_timestamp(\"datetime '2026-03-02 00:00:01'\")", 1772409601000000),
    *[(f"bucketwise.moment_of_text(bucketwise.text('{text}'))", 1772409600000000) for text in MIDNIGHTS],
    (ONE_TO_FIVE.format("bucketwise.earliest('n', 'abs(n - 3) * abs(n - 4)')"), 3),
    (PERCENTILE.format("n", 0.625), 3.5),
    (PERCENTILE.format("greatest(n, 3)", 0.55), 3.2),
    (PERCENTILE.format("greatest(n, 3)", 0.25), 3),
    ("bucketwise.moment_of_text(\"'2026-13-45 10:00'\")", None),
    *[(f"bucketwise.as_id(bucketwise.text('{text}'), 'text', 'text')", tidy) for text, tidy in IDS.items()],
]


def render(project: Project) -> tuple[Warehouse, str]:
    warehouse = Warehouse(*flags(project))
    columns = [f"{{{{ {piece} }}}} as c{n}" for n, (piece, _) in enumerate(EXPECTED)]
    return warehouse, warehouse.render(f"select {', '.join(columns)}", texts=TEXTS)


def test_on_bigquery(tmp_path):
    with emulated(tmp_path, Engine()) as project:
        _, sql = render(project)
    assert evaluate(sql) == [[value for _, value in EXPECTED]]


def test_on_duckdb(project):
    warehouse, sql = render(project)
    assert list(warehouse.fetch(sql).to_pylist()[0].values()) == [value for _, value in EXPECTED]
