import gc
import os

import pytest

import quick_dbt
from harness import Project

os.environ["DO_NOT_TRACK"] = "1"
quick_dbt.remember_templates()
quick_dbt.skip_stack_walks()
# dbt makes millions of short-lived objects, and full collections get slower with all that earlier tests keep.
gc.set_threshold(200_000, 20, 100)


@pytest.fixture
def project(tmp_path):
    """An empty consuming project."""
    return Project(tmp_path)
