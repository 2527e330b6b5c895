"""`make test-bigquery`: the comparison with DuckDB, on real BigQuery. It bills a project; see docs/bigquery.md."""

import os
from uuid import uuid4

import pytest
from google.cloud.bigquery import Client

from bigquery import comparison, shop
from bigquery.project import BigQueryProject

VARIABLES = ["BIGQUERY_PROJECT", "BIGQUERY_BUCKET", "BIGQUERY_TEMPLATE_ID", "BUCKETWISE_URL"]


@pytest.fixture
def bigquery(tmp_path):
    if missing := [name for name in VARIABLES if not os.environ.get(name)]:
        pytest.fail(f"Set {', '.join(missing)}. See docs/bigquery.md.", pytrace=False)
    client = Client(os.environ["BIGQUERY_PROJECT"], location="US")
    dataset = client.create_dataset(f"bucketwise_test_{uuid4().hex}")
    yield BigQueryProject(tmp_path / "bigquery", client, dataset.dataset_id)
    client.delete_dataset(dataset, delete_contents=True)


def test_two_builds_equal_duckdbs(bigquery, tmp_path):
    duckdb = comparison.set_up(bigquery, tmp_path / "duckdb")
    bigquery.configure_python_model(
        notebook_template_id=os.environ["BIGQUERY_TEMPLATE_ID"],
        packages=[f"bucketwise @ {os.environ['BUCKETWISE_URL']}"],
    )
    for now in shop.FIRST_RUN, shop.SECOND_RUN:
        expected = comparison.build(duckdb, now)
        for name, rows in comparison.build(bigquery, now).items():
            comparison.assert_same(rows, expected[name])
