"""Read a CSV file so that single cells can be changed and every other byte stays as it was.

The `csv` module cannot do that: it forgets quotes, line ends and where each cell stood.
"""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from labsupport.classroom import ClassroomError

_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class Field:
    text: str
    start: int
    end: int


class Sheet:
    """`rows` leaves out the empty ones."""

    def __init__(self, path: Path) -> None:
        content = path.read_bytes()
        self._encoding = _ENCODINGS.get(content[:2], "utf-8")
        try:
            self._text = content.decode(self._encoding)
        except UnicodeError:
            self._encoding = "latin-1"  # gives back every byte, whatever the encoding was
            self._text = content.decode(self._encoding)
        if "\0" in self._text:
            raise ClassroomError(f"{path} is not a CSV file. Export or save it as CSV.")
        layouts = {separator: list(self._split(separator)) for separator in ",;\t|"}
        self.separator = max(layouts, key=lambda key: sum(map(len, layouts[key])))
        self.rows = [row for row in layouts[self.separator] if any(cell.text for cell in row)]

    def changed(self, cells: dict[Field, str], new_rows: Sequence[Sequence[str]] = ()) -> bytes:
        pieces, position = [], 0
        for cell in sorted(cells, key=lambda cell: cell.start):
            text = cells[cell]
            pieces += [self._text[position : cell.start]]
            pieces += [f'"{text}"' if self.separator in text else text]
            position = cell.end
        text = "".join(pieces) + self._text[position:]
        if new_rows:
            text += "" if text.endswith(("\r", "\n")) else "\r\n"
            text += _joined(new_rows, self.separator)
        return text.encode(self._encoding, errors="replace")

    def _split(self, separator: str) -> Iterator[list[Field]]:
        plain = rf"[^{separator}\r\n]*"
        pattern = re.compile(rf'( *"((?:[^"]|"")*)"{plain}|{plain})([{separator}]|\r\n?|\n|\Z)')
        row = []
        for found in pattern.finditer(self._text, int(self._text.startswith("\ufeff"))):
            text = found[1] if found[2] is None else found[2].replace('""', '"')
            row.append(Field(text.strip(), *found.span(1)))
            if found[3] != separator:
                yield row
                row = []


def text_at(row: list[Field], column: int) -> str:
    return row[column].text if column < len(row) else ""


def number_in(text: str) -> float | None:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def as_number(number: float) -> str:
    return f"{number:.4f}".rstrip("0").rstrip(".")


def inert(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    return f"'{text}" if re.match(r"\s*[=+\-@]|[\t\r]", text) else text


def new_csv(rows: Iterable[Sequence[str]], *, marked: bool = False) -> bytes:
    text = _joined(rows, ",")
    # Excel garbles accents in UTF-8 without the mark at its start.
    return text.encode("utf-8-sig" if marked or not text.isascii() else "utf-8")


def _joined(rows: Iterable[Sequence[str]], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()
