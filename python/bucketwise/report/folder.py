"""Writes the report into a folder that may hold other people's files.

Each file starts with a comment that holds its own name. Only such files are ever replaced or deleted, so a copy that
someone keeps under another name is safe too.
"""

from pathlib import Path

import click

COMMENTS = {".html": "<!-- {} -->\n", ".css": "/* {} */\n", ".js": "// {}\n"}


def write_files(folder: Path, files: dict[str, str]) -> None:
    """Makes `files`, by name, the report in `folder`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        present = set(folder.iterdir())
        ours = {path for path in present if _is_ours(path)}
        if in_the_way := sorted(path.name for path in present - ours if path.name.lower() in files):
            raise click.ClickException(
                f"{folder} holds {', '.join(in_the_way)}, which bucketwise did not write and will not replace. "
                "Choose another folder with --out."
            )
        for path in ours:
            path.unlink()
        for name, text in files.items():
            (folder / name).write_bytes(_stamp(folder / name) + text.encode())
    except OSError as error:
        raise click.ClickException(f"Could not write the report to {folder}: {error}") from error


def _stamp(path: Path) -> bytes:
    return COMMENTS[path.suffix].format(f"`bucketwise report` wrote {path.name} and will replace it.").encode()


def _is_ours(path: Path) -> bool:
    if path.suffix not in COMMENTS or path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.readline(1000) == _stamp(path)
