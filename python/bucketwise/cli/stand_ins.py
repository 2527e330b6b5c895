"""Empty copies of the user's models and seeds, as they are written now, for `check` to bind expressions against."""

from copy import deepcopy
from secrets import token_hex
from typing import Any

from dbt.clients.jinja import get_rendered
from dbt.compilation import Compiler
from dbt.context.providers import generate_runtime_model_context

from bucketwise.warehouse import Warehouse, WarehouseError

Problem = dict[str, str]


class StandIns:
    """Makes them in a scratch schema, which it drops on exit. Until then their nodes are there, in memory only."""

    def __init__(self, warehouse: Warehouse) -> None:
        self.relations: dict[str, str | None] = {}  # by node id; None if there is nothing to read
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []
        self._warehouse = warehouse
        self._adapter = warehouse.adapter
        profile = self._adapter.config.credentials
        self._schema = self._adapter.Relation.create(profile.database, f"{profile.schema}_ab_check_{token_hex(4)}")
        self._has_schema = False
        self._originals: dict[str, Any] = {}

    def __enter__(self) -> "StandIns":
        return self

    def __exit__(self, *_: object) -> None:
        self._warehouse.manifest.nodes.update(self._originals)
        if self._has_schema:
            self._warehouse.drop_schema(self._schema)

    def add(self, node_id: str) -> bool:
        """Gives a node, and all that it reads, a relation. Returns whether it has one. A source is its own."""
        node = self._warehouse.manifest.nodes.get(node_id)
        if node is None:
            return True
        if node_id not in self.relations:
            can_be_copied = node.resource_type == "seed" or (node.resource_type == "model" and node.language == "sql")
            self.relations[node_id] = None  # Also ends a cycle of refs, which dbt itself reports.
            self.relations[node_id] = self._copy(node) if can_be_copied else self._as_built(node)
        return self.relations[node_id] is not None

    def _copy(self, node: Any) -> str | None:
        parents_have_relations = [self.add(parent) for parent in node.depends_on_nodes]
        if not all(parents_have_relations):
            return None
        self._create_schema()
        config, manifest = self._adapter.config, self._warehouse.manifest
        self._originals[node.unique_id] = deepcopy(node)
        node.database, node.schema = self._schema.database, self._schema.schema
        node.alias = node.unique_id.replace(".", "_")
        node.config.materialized = "table"  # Neither ephemeral nor incremental.
        try:
            with self._warehouse.connection():
                is_seed = node.resource_type == "seed"
                sql = None if is_seed else Compiler(config).compile_node(node, manifest, write=False).compiled_code
                context = generate_runtime_model_context(node, config, manifest)
                creation = get_rendered("{{ bucketwise.stand_in_creation(sql) }}", context | {"sql": sql})
            self._warehouse.execute(creation)
        except WarehouseError as error:
            # A model that calls assign() fails on the definitions' problems, which are listed in their own files.
            if not error.message.startswith("bucketwise found"):
                self.errors.append(_problem(node, f"it cannot be built: {error.message.splitlines()[0]}"))
            return None
        return str(context["this"])

    def _as_built(self, node: Any) -> str | None:
        """The columns of a Python model or a snapshot are known only once it has been run."""
        if self._warehouse.is_built(node):
            return node.relation_name
        self.warnings.append(_problem(node, "it is not built, so the tables that come from it were not checked."))
        return None

    def _create_schema(self) -> None:
        if not self._has_schema:
            with self._warehouse.connection():
                self._adapter.create_schema(self._schema)
            self._has_schema = True


def _problem(node: Any, message: str) -> Problem:
    return {"file": node.original_file_path, "subject": f"{node.resource_type} '{node.name}'", "message": message}
