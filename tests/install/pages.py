"""Reads the code blocks of the manual."""

import re

from harness import PACKAGE


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", (PACKAGE / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)


def file_of(block: str) -> str:
    """The file that a block's first line names, in a comment."""
    return block.splitlines()[0].split()[-1]
