"""Tables and jobs. Every statement must pass the analyzer and the rules before DuckDB runs it."""

import ast
import re
import time
from dataclasses import dataclass, field
from uuid import uuid4

import duckdb
import pyarrow as pa
import sqlglot
from sqlglot import exp

from bigquery.emulator import analyzer, rules
from bigquery.emulator.analyzer import Field, InvalidQuery
from bigquery.emulator.rules import check_limit, full_name
from bigquery.emulator.translation import SETUP, column_list, to_duckdb, typed

QUOTED = r"""(?s:"{3}.*?"{3}|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|/\*.*?\*/|--[^\n]*)"""
STATEMENT = re.compile(rf"(?:{QUOTED}|[^;])+")
ADD_COLUMNS = re.compile(r"alter table (\S+) add column ")
# The one use of the procedural language that is understood.
ATTEMPT = re.compile(
    rf"begin\s+execute immediate ({QUOTED});\s+exception when error then\s+set (\w+) = @@error.message;\s+end;"
)


@dataclass
class Outcome:
    statement_type: str
    table: str | None = None  # that it wrote, or that holds its result


@dataclass
class Statement:
    """A statement that was accepted."""

    sql: str
    reads: list[str]  # the table of each read
    node: str | None  # that dbt ran it for


@dataclass
class Engine:
    unrun_models: tuple[str, ...] = ()  # What they write is only checked, so their tables stay empty.
    refuses_listing: bool = False
    tagged_tables: tuple[str, ...] = ()  # with a policy tag on a column that no definition uses
    tables: dict[str, dict] = field(default_factory=dict)  # by full name, as the REST API describes them
    statements: list[Statement] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.duckdb = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
        self.duckdb.sql(SETUP)

    def run(self, sql: str, destination: str | None = None) -> Outcome:
        check_limit("characters", len(sql), rules.QUERY_CHARACTERS)
        if re.match(rf"(?i)(\s|{QUOTED})*(create schema|call bq.abort_session)", sql):
            return Outcome("SCRIPT")  # Datasets and sessions are not modelled.
        self._node = next(iter(re.findall(r'"node_id": "[\w.]*\.(\w+)"', sql)), None)
        if ATTEMPT.search(sql):
            return self._run_attempts(sql)
        statements = [text for text in STATEMENT.findall(sql) if re.sub(QUOTED, "", text).strip()]
        try:
            outcomes = [self._run_statement(text, destination) for text in statements]
        finally:
            for temporary in [name for name in self.tables if "." not in name]:
                self.drop(temporary)
        return outcomes[0] if len(outcomes) == 1 else Outcome("SCRIPT", outcomes[-1].table)

    def create(self, name: str, fields: list[Field], query: str | None = None, **description) -> None:
        check_limit("columns", len(fields), rules.COLUMNS)
        fields = [column | {"type": analyzer.TYPES.get(kind := column["type"].upper(), kind)} for column in fields]
        kind = description.get("type", "TABLE")
        body = f"as {typed(query, fields)}" if query else f"({column_list(fields)})"
        self.duckdb.sql(f'create or replace {kind} "{name}" {body}')
        now = str(int(time.time() * 1000))
        self.tables[name] = description | {"type": kind, "schema": {"fields": fields}, "creationTime": now}

    def load(self, name: str, rows: pa.Table) -> None:
        self.duckdb.register("given", rows)
        self.duckdb.sql(f'insert into "{name}" by name select * from given')

    def drop(self, name: str) -> None:
        self.duckdb.sql(f'drop {self.tables.pop(name)["type"]} "{name}"')

    def _run_attempts(self, script: str) -> Outcome:
        analyzer.check_syntax(script)
        # BigQuery picks a job's region from the tables that it names, which are not those inside a string.
        if "`" not in ATTEMPT.sub("", script):
            raise InvalidQuery("Not found: the dataset was not found in location US")
        messages = []
        for literal, variable in ATTEMPT.findall(script):
            try:
                self.run(ast.literal_eval(literal))
                messages.append(f"cast(null as varchar) as {variable}")
            except (InvalidQuery, duckdb.Error) as error:
                messages.append(f"$$Query error: {error}$$ as {variable}")
        returned = script.rpartition("select")[2]
        fields = [{"name": name, "type": "STRING"} for name in re.findall(r"\w+", returned)]
        name = f"emulator._results.{uuid4().hex}"
        self.create(name, fields, f"select {returned} from (select {', '.join(messages)})")
        return Outcome("SCRIPT", name)

    def _run_statement(self, sql: str, destination: str | None) -> Outcome:
        named = {name: table for name, table in self.tables.items() if name.rpartition(".")[2] in sql}
        if altered := ADD_COLUMNS.search(sql):
            analyzer.check_syntax(sql)
            return self._add_columns(altered[1].replace("`", ""), re.findall(r"add column (\w+) (\w+)", sql))
        fields = analyzer.analyse(sql, {name: table["schema"]["fields"] for name, table in named.items()})
        tree = sqlglot.parse_one(sql, "bigquery")
        filtered = {name: table for name, table in named.items() if table.get("requirePartitionFilter")}
        rules.check_statement(tree, {name: table["timePartitioning"]["field"] for name, table in filtered.items()})
        for select in tree.find_all(exp.Select):
            source = select.args.get("from_")
            if select.is_star and source and source.name in self.tagged_tables:
                raise InvalidQuery("Access Denied: a column has a policy tag")
        self.statements.append(Statement(sql, rules.table_reads(tree), self._node))

        if isinstance(tree, exp.Query):
            name = destination or f"emulator._results.{uuid4().hex}"
            self.create(name, fields, to_duckdb(tree))
            return Outcome("SELECT", name)
        if isinstance(tree, exp.Create):
            return self._create(tree, fields, sql)
        name = full_name(tree.find(exp.Table))
        if isinstance(tree, exp.Drop) and name in self.tables:
            self.drop(name)
        elif isinstance(tree, exp.Insert | exp.Update | exp.Delete | exp.Merge) and self._node not in self.unrun_models:
            self.duckdb.sql(to_duckdb(tree))
        return Outcome(tree.key.upper(), name if name in self.tables else None)

    def _add_columns(self, name: str, columns: list[tuple[str, str]]) -> Outcome:
        nulls = ", ".join(f"cast(null as {kind}) as {column}" for column, kind in columns)
        for added in analyzer.analyse(f"select {nulls}", {}):
            self.duckdb.sql(f'alter table "{name}" add column {column_list([added])}')
            self.tables[name]["schema"]["fields"].append(added)
        return Outcome("ALTER_TABLE", name)

    def _create(self, tree: exp.Create, fields: list[Field], sql: str) -> Outcome:
        name = full_name(tree.this.find(exp.Table)).replace("_SESSION", "emulator._session")
        if tree.kind == "VIEW":
            check_limit("characters in a view", len(sql), rules.VIEW_CHARACTERS)
        if name in self.tables and not tree.args.get("replace"):
            raise InvalidQuery(f"Already Exists: {name}")
        query = tree.expression and self._translate(tree.expression)
        self.create(name, fields, query, type=tree.kind if query else "TABLE", ddl=sql)
        return Outcome("CREATE_VIEW" if tree.kind == "VIEW" else "CREATE_TABLE_AS_SELECT", name)

    def _translate(self, query: exp.Expression) -> str | None:
        return to_duckdb(query) if self._node not in self.unrun_models else None
