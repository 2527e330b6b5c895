"""BigQuery's SQL as DuckDB's. sqlglot does the work; this adds the differences in meaning that it leaves."""

from sqlglot import exp

from bigquery.emulator.analyzer import Field
from bigquery.emulator.rules import full_name

SETUP = """
    set TimeZone = 'UTC';
    create macro checked_divide(a, b) as if(b = 0 and a is not null, error('division by zero'), a / b);
    create macro farm_fingerprint(text) as cast(hash(text) >> 1 as bigint); -- Another hash, which serves as well.
"""
TYPES = {
    "INTEGER": "bigint",
    "FLOAT": "double",
    "NUMERIC": "decimal(38, 9)",
    "TIMESTAMP": "timestamptz",
    "DATETIME": "timestamp",
}


def to_duckdb(statement: exp.Expression) -> str:
    """Changes the tree that it is given."""
    for node in reversed(list(statement.dfs())):
        if isinstance(node, exp.Table) and "." in full_name(node):
            alias = node.args.get("alias") or exp.TableAlias(this=exp.to_identifier(node.name))
            node.replace(exp.Table(this=exp.to_identifier(full_name(node), quoted=True), alias=alias))
        elif isinstance(node, exp.Literal) and node.is_number and not node.is_int:
            node.replace(exp.cast(exp.Literal.string(node.name), "double"))
        elif isinstance(node, exp.Div):
            node.replace(exp.Anonymous(this="checked_divide", expressions=[node.left, node.right]))
        elif isinstance(node, exp.CurrentTimestamp):
            node.replace(exp.Anonymous(this="now"))
        elif isinstance(node, exp.Insert) and node.name.upper() == "ROW":
            node.set("this", exp.Star())
        elif isinstance(node, exp.Limit) and isinstance(node.parent, exp.ArrayAgg):
            node.replace(node.this)
    return statement.sql("duckdb", identify=True, comments=False, copy=False)


def duckdb_type(field: Field) -> str:
    name = TYPES.get(field["type"], field["type"])
    if "fields" in field:
        name = f"struct({column_list(field['fields'])})"
    return name + "[]" * (field.get("mode") == "REPEATED")


def column_list(fields: list[Field]) -> str:
    return ", ".join(f'"{field["name"]}" {duckdb_type(field)}' for field in fields)


def typed(query: str, fields: list[Field]) -> str:
    """The query with its columns in BigQuery's types and order. The analyzer calls a nameless one $col1."""
    casts = []
    for position, field in enumerate(fields, 1):
        name = f'"{field["name"]}"'
        casts.append(f"cast({f'#{position}' if '$' in name else name} as {duckdb_type(field)}) as {name}")
    return f"select {', '.join(casts)} from ({query})"
