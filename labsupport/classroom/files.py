"""Read an instructor's notebook, and write files without replacing any of theirs."""

import os
import warnings
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from labsupport.classroom import ClassroomError


def read_notebook(path: Path) -> NotebookNode:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of missing cell ids, which a release gives anew
            notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, KeyError, TypeError, nbformat.ValidationError):
        raise ClassroomError(
            f"{path} is not a readable notebook. Give an .ipynb file as Jupyter saved it."
        ) from None
    for cell in notebook.cells:
        cell.source = cell.source.replace("\r\n", "\n")
    return notebook


def as_bytes(notebook: NotebookNode) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode()


def write_new(files: dict[Path, bytes]) -> None:
    """Write all of the files or, if one is there already with other content, none."""
    missing = {path: content for path, content in files.items() if not os.path.lexists(path)}
    for path, content in files.items():
        if path not in missing and not (path.is_file() and path.read_bytes() == content):
            raise ClassroomError(
                f"{path} exists and differs, so nothing was written. "
                "Move it away, or give another folder with --out."
            )
    for path, content in missing.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
