"""Runs the code that dbt would send to a Colab Enterprise runtime here instead, on real BigFrames."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import bigframes.pandas
from dbt.adapters.bigquery.python_submissions import PythonSubmissionResult
from google.oauth2.credentials import Credentials


class LocalRuntime:
    """Stands in for dbt's BigFramesHelper."""

    def __init__(self, model: dict, credentials) -> None:
        self.endpoint = credentials.api_endpoint

    def submit(self, code: str) -> PythonSubmissionResult:
        options = bigframes.pandas.options
        options.display.progress_bar = None
        options.bigquery.credentials = Credentials("unused")
        others = ["bqconnectionclient", "bqstoragereadclient", "bqstoragewriteclient"]
        endpoints = {"bqclient": self.endpoint} | dict.fromkeys(others, self.endpoint.removeprefix("http://"))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "This is an advanced configuration")
            options.bigquery.client_endpoints_override = endpoints
        try:
            exec(code, {})
        finally:
            bigframes.pandas.close_session()
        return PythonSubmissionResult(run_id="local", compiled_code=code)


@contextmanager
def local_runtime() -> Iterator[None]:
    with (
        patch.dict("os.environ", NO_GCE_CHECK="true"),
        patch("dbt.adapters.bigquery.impl.BigFramesHelper", LocalRuntime),
        # The emulator has no Storage Read API, so rows come over REST.
        patch("google.cloud.bigquery.table.RowIterator._should_use_bqstorage", return_value=False),
    ):
        yield
