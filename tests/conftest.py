import os

import pytest

from harness import Project

os.environ["DO_NOT_TRACK"] = "1"


@pytest.fixture
def project(tmp_path):
    """An empty consuming project."""
    return Project(tmp_path)
