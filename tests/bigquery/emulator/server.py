"""The part of BigQuery's REST API that dbt-bigquery and BigFrames use, on the loopback address."""

import io
import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread
from uuid import uuid4

import duckdb
import pyarrow.csv
import pyarrow.parquet
from flask import Flask, abort, request
from werkzeug.serving import make_server

from bigquery.emulator.analyzer import InvalidQuery
from bigquery.emulator.engine import Engine

PROJECT = "/bigquery/v2/projects/<project>"
TABLE = f"{PROJECT}/datasets/<dataset>/tables/<table>"
BYTES_A_READ = 10 * 2**20  # The least that BigQuery bills for a table.
REFERENCE = ("projectId", "datasetId", "tableId")


@contextmanager
def serve(engine: Engine) -> Iterator[str]:
    """Gives the API's address."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, _application(engine))
    Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


def _name(reference: dict) -> str:
    return ".".join(reference[key] for key in REFERENCE)


def _reference(name: str) -> dict:
    return dict(zip(REFERENCE, name.split("."), strict=True))


def _application(engine: Engine) -> Flask:
    app = Flask(__name__)
    jobs, uploads = {}, {}

    @app.errorhandler(Exception)
    def refuse(error):
        """Never with status 500, which clients retry for minutes."""
        if not isinstance(error, InvalidQuery | duckdb.Error) and not hasattr(error, "code"):
            app.logger.exception(error)
        status = getattr(error, "code", 400)
        return {"error": {"message": str(error), "errors": [{"reason": "invalid", "message": str(error)}]}}, status

    def describe(name):
        table = engine.tables.get(name) or abort(404)
        count = len(engine.duckdb.sql(f'from "{name}"')) if table["type"] == "TABLE" else 0
        return table | {"tableReference": _reference(name), "numRows": str(count), "location": "US"}

    def rows(name):
        schema = engine.tables[name]["schema"]
        if request.args.get("maxResults") == "0":
            return {"schema": schema, "totalRows": describe(name)["numRows"]}
        cells = ", ".join(
            f"{{'v': cast({'epoch_us' * (field['type'] == 'TIMESTAMP')}(#{n}) as varchar)}}"
            for n, field in enumerate(schema["fields"], 1)
        )
        cells = engine.duckdb.sql(f"""select to_json({{'f': [{cells}]}}) from "{name}" """).fetchall()
        return {"schema": schema, "totalRows": len(cells), "rows": [json.loads(row) for (row,) in cells]}

    def finish(project, job, **statistics):
        job["jobReference"] = {"projectId": project, "jobId": uuid4().hex} | job.get("jobReference", {})
        job["jobReference"]["location"] = "US"
        times = dict.fromkeys(["creationTime", "startTime", "endTime"], str(int(time.time() * 1000)))
        jobs[job["jobReference"]["jobId"]] = job.update(status={"state": "DONE"}, statistics=times | statistics) or job
        return job

    def run_query(project, job):
        query = job["configuration"]["query"]
        before = len(engine.statements)
        outcome = engine.run(query["query"], _name(query["destinationTable"]) if "destinationTable" in query else None)
        if outcome.table:
            query["destinationTable"] = _reference(outcome.table)
        has_rows = outcome.table and outcome.statement_type in ("SELECT", "SCRIPT")
        job["result"] = outcome.table if has_rows else None
        statistics = {"statementType": outcome.statement_type, "totalBytesProcessed": "0"}
        statistics["totalBytesBilled"] = str(BYTES_A_READ * sum(len(one.reads) for one in engine.statements[before:]))
        return finish(project, job, query=statistics, sessionInfo={"sessionId": "only"})

    @app.get(f"{PROJECT}/datasets")
    @app.get(f"{PROJECT}/datasets/<dataset>/routines")
    def list_nothing(**parts):
        return {}

    @app.get(f"{PROJECT}/datasets/<dataset>")
    def get_dataset(project, dataset):
        return {"datasetReference": {"projectId": project, "datasetId": dataset}, "location": "US"}

    @app.delete(f"{PROJECT}/datasets/<dataset>")
    def delete_dataset(project, dataset):
        for table in list_tables(project, dataset)["tables"]:
            engine.drop(_name(table["tableReference"]))
        return "", 204

    @app.get(f"{PROJECT}/datasets/<dataset>/tables")
    def list_tables(project, dataset):
        if engine.refuses_listing:
            abort(403)
        return {"tables": [describe(name) for name in engine.tables if name.startswith(f"{project}.{dataset}.")]}

    @app.post(f"{PROJECT}/datasets/<dataset>/tables")
    def create_table(project, dataset):
        table = request.json
        engine.create(_name(table["tableReference"]), table["schema"]["fields"], **table)
        return describe(_name(table["tableReference"]))

    @app.route(TABLE, methods=["GET", "PATCH"])
    def get_table(**parts):
        return describe("{project}.{dataset}.{table}".format(**parts))

    @app.delete(TABLE)
    def delete_table(**parts):
        engine.drop(_name(get_table(**parts)["tableReference"]))
        return "", 204

    @app.get(f"{TABLE}/data")
    def list_rows(**parts):
        return rows(_name(get_table(**parts)["tableReference"]))

    @app.post(f"{PROJECT}/jobs")
    def insert_job(project):
        return run_query(project, request.json)

    @app.get(f"{PROJECT}/jobs/<job_id>")
    def get_job(project, job_id):
        return jobs.get(job_id) or abort(404)

    @app.post(f"{PROJECT}/queries")
    def query(project):
        job = run_query(project, {"configuration": {"query": request.json}})
        return get_results(project, job["jobReference"]["jobId"])

    @app.get(f"{PROJECT}/queries/<job_id>")
    def get_results(project, job_id):
        job = get_job(project, job_id)
        return {"jobReference": job["jobReference"], "jobComplete": True} | (
            rows(job["result"]) if job["result"] else {}
        )

    @app.post(f"/upload{PROJECT}/jobs")
    def start_upload(project):
        uploads[upload_id := uuid4().hex] = json.loads(request.data)
        return "", 200, {"Location": f"{request.base_url}/{upload_id}"}

    @app.put(f"/upload{PROJECT}/jobs/<upload_id>")
    def load(project, upload_id):
        job, file = uploads.pop(upload_id), io.BytesIO(request.get_data())
        settings = job["configuration"]["load"]
        name = _name(settings["destinationTable"])
        if name not in engine.tables:
            engine.create(name, settings["schema"]["fields"])
        is_parquet = settings.get("sourceFormat") == "PARQUET"
        engine.load(name, pyarrow.parquet.read_table(file) if is_parquet else pyarrow.csv.read_csv(file))
        return finish(project, job)

    return app
