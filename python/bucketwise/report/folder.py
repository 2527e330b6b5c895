"""Writes the report into a folder that may hold other people's files.

Each file starts with a comment that holds its own name. Only such files are ever replaced or deleted, so a copy that
someone keeps under another name is safe too.
"""

from collections.abc import Callable, Mapping
from pathlib import Path

import click

COMMENTS = {".html": "<!-- {} -->\n", ".css": "/* {} */\n", ".js": "// {}\n"}


def write_files(folder: Path, files: Mapping[str, Callable[[], str]], *, keep_others: bool = False) -> None:
    """Makes `files`, by name, the report in `folder`. An earlier report's other files go, unless `keep_others`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        present = set(folder.iterdir())
        ours = {path for path in present if _is_ours(path)}
        names = {name.lower() for name in files}
        if in_the_way := sorted(path.name for path in present - ours if path.name.lower() in names):
            raise click.ClickException(
                f"{folder} holds {', '.join(in_the_way)}, which bucketwise did not write and will not replace. "
                "Choose another folder with --out."
            )
        for name, make_text in files.items():
            (folder / name).write_bytes(_stamp(folder / name) + make_text().encode())
        for path in ours:
            if not keep_others and path.name.lower() not in names:
                path.unlink()
    except OSError as error:
        raise click.ClickException(f"Could not write the report to {folder}: {error}") from error


def _stamp(path: Path) -> bytes:
    return COMMENTS[path.suffix.lower()].format(f"`bucketwise report` wrote {path.name} and will replace it.").encode()


def _is_ours(path: Path) -> bool:
    if path.suffix.lower() not in COMMENTS or path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.readline(1000) == _stamp(path)
