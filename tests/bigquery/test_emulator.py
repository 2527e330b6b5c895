"""The emulator refuses what BigQuery refuses. Without that, a build on it would prove little."""

import duckdb
import pytest

from bigquery.emulator.analyzer import InvalidQuery
from bigquery.emulator.engine import Engine


@pytest.fixture(scope="module")
def engine():
    engine = Engine()
    fields = [{"name": "n", "type": "INTEGER"}, {"name": "x", "type": "FLOAT"}, {"name": "day", "type": "DATE"}]
    engine.create("a.b.plain", fields)
    engine.create("a.b.guarded", fields, requirePartitionFilter=True, timePartitioning={"field": "day"})
    return engine


def doubling_ctes(count: int) -> str:
    steps = [f"c{n + 1} as (select n from c{n} union all select n from c{n})" for n in range(count)]
    return f"with c0 as (select n from a.b.plain), {', '.join(steps)} select n from c{count}"


REFUSED = {
    "select arg_min(n, x) from a.b.plain": "Function not found",
    "select cast(n as double) from a.b.plain": "Type not found",
    "select n % 2 from a.b.plain": "Syntax error",
    "select n as rows from a.b.plain": "Syntax error",
    "select n + 1 as m, m + 1 from a.b.plain": "Unrecognized name",
    "select sum(n) over (partition by x) from a.b.plain": "Partitioning by expressions of type FLOAT64",
    "select 1 from a.b.plain where n = '1'": "No matching signature",
    "with n as (select 1 as n) select n + 1 from n": "No matching signature",
    "insert into a.b.plain select 1.5, 1, null": "cannot be inserted",
    "delete from a.b.plain": "WHERE",
    "select 1 from a.b.plain as l left join a.b.plain as r on l.n < r.n": "equality",
    "select 1 from a.b.guarded": "partition elimination",
    "select 1 from a.b.guarded where day > '2026-01-01' or n = 1": "partition elimination",
    "select 1 from a.b.guarded where cast(day as string) > '2026'": "partition elimination",
    doubling_ctes(10): "table reads",
    "select 1" + " " * 1_024_000: "characters",
}


@pytest.mark.parametrize("sql", REFUSED, ids=lambda sql: sql[:60].strip())
def test_refuses(engine, sql):
    with pytest.raises(InvalidQuery, match=REFUSED[sql]):
        engine.run(sql)


def test_division_by_zero_is_an_error(engine):
    with pytest.raises(duckdb.Error, match="division by zero"):
        engine.run("select 1 / n as ratio from unnest([1, 0]) as n")
