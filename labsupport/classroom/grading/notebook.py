"""Read the cells of a student's notebook, however old or stripped it is. Outputs are ignored."""

import json
import re
from dataclasses import dataclass
from typing import Any

from labsupport.classroom.grading import Ungradable

_OTHER_KINDS = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip or an office document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"<": "a web page",
}


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str
    label: str = ""


@dataclass(frozen=True)
class Notebook:
    """`released_points` is what the notebook says of itself: good for a warning, never a mark."""

    cells: list[Cell]
    released_points: Any = None


def read_notebook(content: bytes) -> Notebook:
    if not content.strip():
        raise Ungradable("is empty")
    for start, kind in _OTHER_KINDS.items():
        if content[:1000].lstrip().startswith(start):
            raise Ungradable(f"is {kind}, not a notebook")
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeError:
        text = content.decode("cp1252", errors="replace")
    try:
        document = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        if not text.lstrip().startswith("{"):
            raise Ungradable("is not a notebook") from None
        raise Ungradable(f"is cut short or damaged: its JSON cannot be read ({error})") from None
    return from_document(document)


def from_document(document: Any) -> Notebook:
    cells = _get(document, "cells")
    if isinstance(sheets := _get(document, "worksheets"), list) and sheets:  # nbformat 3
        cells = _get(sheets[0], "cells")
    if not isinstance(cells, list):
        raise Ungradable("is not a notebook: it has no cells")
    return Notebook(
        [_cell(cell) for cell in cells],
        _get(document, "metadata", "labsupport", "released_points"),
    )


def as_text(text: str) -> str:
    """Without the halves of surrogate pairs and the zero bytes that no file or parser takes."""
    return re.sub("[\0\ud800-\udfff]", "?", text)


def _cell(cell: Any) -> Cell:
    source = _get(cell, "source") or _get(cell, "input") or ""
    text = "".join(map(str, source)) if isinstance(source, list) else str(source)
    return Cell(
        _get(cell, "cell_type") == "code",
        as_text(text).replace("\r\n", "\n"),
        str(_get(cell, "metadata", "nbgrader", "grade_id") or _get(cell, "id") or ""),
    )


def _get(item: Any, *keys: str) -> Any:
    for key in keys:
        item = item.get(key) if isinstance(item, dict) else None
    return item
