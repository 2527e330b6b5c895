"""Google's SQL analyzer, ZetaSQL, set to BigQuery's language. It decides what is valid, and every column's type."""

import ctypes
from functools import cache
from unittest.mock import patch

import wasmtime
from google._upb._message import SetAllowOversizeProtos
from zetasql.core.exceptions import ServerError
from zetasql.core.wasm_client import WasmClient
from zetasql.wasi import get_wasm_path
from zetasql.wasi._pb2.zetasql.local_service import local_service_pb2 as service
from zetasql.wasi._pb2.zetasql.proto.options_pb2 import LanguageOptionsProto
from zetasql.wasi._pb2.zetasql.public import options_pb2, type_pb2

# A column as the REST API describes it: name, type, and perhaps mode and fields.
Field = dict

# Listed, because with every feature on, the analyzer accepts much that BigQuery does not.
FEATURES = """
    ANALYTIC_FUNCTIONS NUMERIC_TYPE BIGNUMERIC_TYPE JSON_TYPE INTERVAL_TYPE CIVIL_TIME NAMED_ARGUMENTS QUALIFY
    WITH_ON_SUBQUERY SELECT_STAR_EXCEPT_REPLACE ORDER_BY_IN_AGGREGATE LIMIT_IN_AGGREGATE HAVING_IN_AGGREGATE
    NULL_HANDLING_MODIFIER_IN_ANALYTIC NULL_HANDLING_MODIFIER_IN_AGGREGATE NULLS_FIRST_LAST_IN_ORDER_BY IS_DISTINCT
    GROUP_BY_ALL GROUP_BY_ROLLUP GROUPING_SETS GROUPING_BUILTIN SAFE_FUNCTION_CALL FOR_SYSTEM_TIME_AS_OF
    DATE_TIME_CONSTRUCTORS DATE_ARITHMETICS EXTENDED_DATE_TIME_SIGNATURES ADDITIONAL_STRING_FUNCTIONS
    OMIT_INSERT_COLUMN_LIST DML_UPDATE_WITH_JOIN ALLOW_DASHES_IN_TABLE_NAME
    CREATE_TABLE_PARTITION_BY CREATE_TABLE_CLUSTER_BY CREATE_TABLE_AS_SELECT_COLUMN_LIST CREATE_TABLE_NOT_NULL
"""
LANGUAGE = LanguageOptionsProto(
    product_mode=options_pb2.PRODUCT_EXTERNAL,
    enabled_language_features=[f"FEATURE_{name}" for name in FEATURES.split()],
    reserved_keywords=["QUALIFY"],
)
KINDS = {"INTEGER": "INT64", "FLOAT": "DOUBLE", "BOOLEAN": "BOOL", "RECORD": "STRUCT"}
TYPES = {kind: name for name, kind in KINDS.items()} | {"FLOAT64": "FLOAT"}

SetAllowOversizeProtos(True)  # A resolved query nests deeper than protobuf allows by default.


class InvalidQuery(Exception):
    """What BigQuery would refuse."""


def analyse(sql: str, tables: dict[str, list[Field]]) -> list[Field]:
    """The columns that one statement returns or creates."""
    request = service.AnalyzeRequest(sql_statement=sql)
    request.simple_catalog.builtin_function_options.language_options.CopyFrom(LANGUAGE)
    for name, fields in tables.items():
        _add_table(request.simple_catalog, [name], fields)
        if "." in name:
            _add_table(request.simple_catalog, name.split("."), fields)
    statement = _call("Analyze", request, service.AnalyzeResponse).resolved_statement
    while statement.DESCRIPTOR.name.startswith("Any"):
        statement = getattr(statement, statement.WhichOneof("node"))
    if statement.DESCRIPTOR.name == "ResolvedCreateTableStmtProto":
        return [_field(column.name, column.type) for column in statement.parent.column_definition_list]
    holder = statement.parent if statement.DESCRIPTOR.name == "ResolvedCreateViewStmtProto" else statement
    return [_field(column.name, column.column.type) for column in getattr(holder, "output_column_list", [])]


def check_syntax(script: str) -> None:
    request = service.ParseRequest(sql_statement=script, options=LANGUAGE, allow_script=True)
    _call("Parse", request, service.ParseResponse)


def evaluate(sql: str) -> list[list]:
    """Runs a query without tables on Google's reference implementation, which is exact and very slow."""
    request = service.EvaluateQueryRequest(sql=sql)
    request.simple_catalog.builtin_function_options.language_options.CopyFrom(LANGUAGE)
    rows = _call("EvaluateQuery", request, service.EvaluateQueryResponse).content.table_data.row
    return [[next((value for _, value in cell.ListFields()), None) for cell in row.cell] for row in rows]


def _add_table(catalog, path: list[str], fields: list[Field]) -> None:
    for name in path[:-1]:
        catalog = next((inner for inner in catalog.catalog if inner.name == name), 0) or catalog.catalog.add(name=name)
    table = catalog.table.add(name=path[-1])
    for field in fields:
        table.column.add(name=field["name"], type=_type(field), is_writable_column=True)


def _type(field: Field) -> type_pb2.TypeProto:
    if field.get("mode") == "REPEATED":
        return type_pb2.TypeProto(type_kind="TYPE_ARRAY", array_type={"element_type": _type(field | {"mode": None})})
    described = type_pb2.TypeProto(type_kind="TYPE_" + KINDS.get(field["type"], field["type"]))
    for inner in field.get("fields", []):
        described.struct_type.field.add(field_name=inner["name"], field_type=_type(inner))
    return described


def _field(name: str, described: type_pb2.TypeProto) -> Field:
    kind = type_pb2.TypeKind.Name(described.type_kind).removeprefix("TYPE_")
    if kind == "ARRAY":
        return _field(name, described.array_type.element_type) | {"mode": "REPEATED"}
    fields = [_field(inner.field_name, inner.field_type) for inner in described.struct_type.field]
    return {"name": name, "type": TYPES.get(kind, kind), "mode": "NULLABLE"} | ({"fields": fields} if fields else {})


def _call(method: str, request, response_type):
    if method != "Parse":
        request.options.language_options.CopyFrom(LANGUAGE)
        request.options.default_timezone = "UTC"
    try:
        return _client().call_grpc_func(f"ZetaSqlLocalService_{method}", request, response_type)
    except ServerError as error:
        raise InvalidQuery(error.message) from None


class _BulkClient(WasmClient):
    """The library's own client copies memory a byte at a time."""

    def write_bytes(self, ptr: int, data: bytes) -> None:
        ctypes.memmove(ctypes.addressof(self.memory.data_ptr().contents) + ptr, data, len(data))

    def read_bytes(self, ptr: int, size: int) -> bytes:
        return ctypes.string_at(ctypes.addressof(self.memory.data_ptr().contents) + ptr, size)


@cache
def _client() -> WasmClient:
    config = wasmtime.Config()
    config.cache = True  # Compiling the analyzer takes far longer than using it.
    with patch("zetasql.core.wasm_client.Config", return_value=config):
        return _BulkClient(get_wasm_path())
