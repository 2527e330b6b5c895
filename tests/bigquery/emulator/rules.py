"""What BigQuery documents that it refuses, and the analyzer alone lets through."""

from sqlglot import exp

from bigquery.emulator.analyzer import InvalidQuery

QUERY_CHARACTERS = 1024 * 1000
VIEW_CHARACTERS = 256 * 1000
COLUMNS = 10_000
# Google's limit counts distinct tables. Counting every read, with CTEs run again at each use, also keeps queries
# away from "too complex", which has no published threshold.
TABLE_READS = 1000


def check_limit(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise InvalidQuery(f"Too many {what}: {size} is over the limit of {limit}")


def check_statement(statement: exp.Expression, required_filters: dict[str, str]) -> None:
    """`required_filters` gives the partition column of each table that requires a filter on it."""
    check_limit("table reads", len(table_reads(statement)), TABLE_READS)
    for join in statement.find_all(exp.Join):
        conditions = _conjuncts(join.args.get("on"))
        if join.side and not join.args.get("using") and not any(isinstance(part, exp.EQ) for part in conditions):
            raise InvalidQuery("An outer join cannot be used without a condition that is an equality of fields")
        if any(part.find(exp.Select) for part in conditions):
            raise InvalidQuery("Unsupported subquery with table in join predicate")
    for table in statement.find_all(exp.Table):
        column = required_filters.get(full_name(table))
        if column and table.parent_select and not _is_pruned(table.parent_select, column):
            raise InvalidQuery(
                f"Cannot query over table '{full_name(table)}' without a filter over column(s) '{column}' "
                "that can be used for partition elimination"
            )


def full_name(table: exp.Table) -> str:
    return ".".join(part.name for part in table.parts)


def table_reads(node: exp.Expression, ctes: dict[str, list[str]] | None = None) -> list[str]:
    """The table of each read, if a CTE is run once for each reference to it."""
    ctes = dict(ctes or {})
    if isinstance(node, exp.Table):
        return ctes.get(full_name(node), [full_name(node)])
    for cte in getattr(node, "ctes", []):
        ctes[cte.alias] = table_reads(cte.this, ctes)
    is_write = isinstance(node, exp.Create | exp.Insert)
    children = [child for child in node.iter_expressions() if not (is_write and child is node.this)]
    return [name for child in children if not isinstance(child, exp.With) for name in table_reads(child, ctes)]


def _is_pruned(select: exp.Select, column: str) -> bool:
    """Stricter than BigQuery: one condition of the same select must compare only the bare column with constants."""
    where = select.args.get("where")
    for condition in _conjuncts(where and where.this):
        uses = list(condition.find_all(exp.Column))
        if uses and all(use.name.lower() == column and isinstance(use.parent, exp.Predicate) for use in uses):
            return not any(
                isinstance(node, exp.Func) and not isinstance(node, exp.Connector) for node in condition.walk()
            )
    return False


def _conjuncts(condition: exp.Expression | None) -> list[exp.Expression]:
    if condition is None:
        return []
    condition = condition.unnest()
    if isinstance(condition, exp.And):
        return [part for side in condition.flatten() for part in _conjuncts(side)]
    return [condition]
