"""The harness's consuming project, on BigQuery or on the emulator."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import yaml
from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery

from bigquery.emulator.engine import Engine
from bigquery.emulator.runtime import local_runtime
from bigquery.emulator.server import serve
from harness import PACKAGE, Project

TYPES = {
    pa.int32(): "INTEGER",
    pa.int64(): "INTEGER",
    pa.float64(): "FLOAT",
    pa.decimal128(38, 9): "NUMERIC",
    pa.bool_(): "BOOLEAN",
    pa.string(): "STRING",
    pa.date32(): "DATE",
    pa.timestamp("us"): "DATETIME",
    pa.timestamp("us", "UTC"): "TIMESTAMP",
}


class BigQueryProject(Project):
    def __init__(self, path: Path, client: bigquery.Client, dataset: str, **settings):
        """The target is that of profiles.example.yml, with `settings`. Its dataset holds the raw tables too."""
        super().__init__(path)
        self.client, self.dataset = client, dataset
        example = yaml.safe_load((PACKAGE / "profiles.example.yml").read_text())["my_project"]["outputs"]["bigquery"]
        output = example | {"project": client.project, "dataset": dataset} | settings
        self.write("profiles.yml", {"shop": {"target": "dev", "outputs": {"dev": output}}})

    def configure_python_model(self, **config) -> None:
        """As docs/bigquery.md says to. It lasts until the vars are next set."""
        settings = yaml.safe_load((self.path / "dbt_project.yml").read_text())
        config = {f"+{key}": value for key, value in config.items()}
        self.write("dbt_project.yml", settings | {"models": {"bucketwise": {"statistics": {"ab_statistics": config}}}})

    def load(self, partitions: dict[str, str] | None = None, **tables: pa.Table) -> None:
        """A table named in `partitions` is partitioned by that column, and requires a filter on it."""
        for name, rows in tables.items():
            table = bigquery.Table(
                f"{self.client.project}.{self.dataset}.{name}", [_field(field) for field in rows.schema]
            )
            if name in (partitions or {}):
                table.time_partitioning = bigquery.TimePartitioning(field=partitions[name])
                table.require_partition_filter = True
            self.client.create_table(table)
            file = io.BytesIO()
            pyarrow.parquet.write_table(rows, file)
            settings = bigquery.LoadJobConfig(source_format="PARQUET", schema=table.schema)
            self.client.load_table_from_file(file, table, rewind=True, job_config=settings).result()
        source = {"name": "raw", "schema": self.dataset, "tables": [{"name": name} for name in tables]}
        self.write("models/sources.yml", {"sources": [source]})

    def query(self, sql: str) -> pd.DataFrame:
        return self.client.query(sql).to_arrow(create_bqstorage_client=False).to_pandas(date_as_object=False)

    def table(self, name: str, **equal_to) -> pd.DataFrame:
        conditions = " and ".join(["true", *(f"{column} = {value!r}" for column, value in equal_to.items())])
        return self.query(f"select * from `{self.client.project}.{self.dataset}.{name}` where {conditions}")


@contextmanager
def emulated(path: Path, engine: Engine) -> Iterator[BigQueryProject]:
    with serve(engine) as endpoint, local_runtime():
        client = bigquery.Client("acme", AnonymousCredentials(), client_options={"api_endpoint": endpoint})
        login = {"method": "oauth-secrets", "token": "unused", "api_endpoint": endpoint, "job_retries": 0}
        yield BigQueryProject(path, client, dataset="shop", gcs_bucket="unused", threads=1, **login)


def flags(project: Project) -> list[str]:
    """What points dbt, or the bucketwise command, at the project."""
    return [f"--project-dir={project.path}", f"--profiles-dir={project.path}"]


def _field(field: pa.Field) -> bigquery.SchemaField:
    if pa.types.is_struct(field.type):
        return bigquery.SchemaField(field.name, "RECORD", fields=[_field(inner) for inner in field.type])
    return bigquery.SchemaField(field.name, TYPES[field.type])
