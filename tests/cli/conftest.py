import pytest
from click.testing import CliRunner

from bucketwise.cli import main


@pytest.fixture(scope="session")
def command():
    """Runs `bucketwise ...` on a project, in this process. A traceback fails the test."""

    def run(project, *arguments):
        places = ["--project-dir", str(project.path), "--profiles-dir", str(project.path)] if project else []
        return CliRunner().invoke(main, [*map(str, arguments), *places], catch_exceptions=False)

    return run
