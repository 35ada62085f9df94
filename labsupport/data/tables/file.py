"""Open a file of any supported kind, which its content decides, and give its cells."""

import os
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from labsupport.data.tables.layout import arrange
from labsupport.data.tables.libsvm import is_libsvm, read_libsvm
from labsupport.data.tables.report import MAX_FILE_BYTES, Notes, TableError, name_rows
from labsupport.data.tables.text import decode, split_rows
from labsupport.data.tables.xlsx import read_workbook


@dataclass(frozen=True)
class Sheet:
    cells: pd.DataFrame  # indexed by the file's own row numbers
    unnamed: list[str]  # columns that the header gives no name
    comma_separated: bool = False


def read_sheet(
    path: str | os.PathLike[str],
    notes: Notes,
    *,
    label: str | int | None,
    header: int | bool | None,
    skip_rows: list[int],
    separator: str | None,
    encoding: str | None,
    sheet: str | None,
) -> Sheet:
    content = _read_bytes(path)
    if skip_rows:
        notes.add(f"Skipped {name_rows(skip_rows)}, as asked.")
    if content.startswith(b"PK\x03\x04"):
        rows, separator = read_workbook(content, sheet, notes), None
    else:
        text = decode(content, encoding, notes)
        if separator is None and is_libsvm(text):
            return Sheet(read_libsvm(text, set(skip_rows), notes), unnamed=[])
        rows, separator = split_rows(text, separator)
    for number in skip_rows:
        rows.pop(number, None)
    cells, unnamed = arrange(rows, header, label, notes)
    return Sheet(cells, unnamed, comma_separated=separator == ",")


def _read_bytes(path: str | os.PathLike[str]) -> bytes:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"load_table takes a file's name, not a {type(path).__name__}.")
    if str(path).startswith(("http://", "https://")):
        raise TableError("load_table reads local files. Download the file, then pass its name.")
    file = Path(path).expanduser()
    if file.is_dir():
        raise TableError(f"{file} is a folder. Name one file in it.")
    if not file.exists():
        close = get_close_matches(file.name, [other.name for other in file.parent.glob("*")], n=1)
        advice = f"Did you mean {close[0]!r}?" if close else "Put it there, or give its full path."
        raise FileNotFoundError(f"There is no {file.name!r} in {file.parent.resolve()}. {advice}")
    if (size := file.stat().st_size) > MAX_FILE_BYTES:
        raise TableError(
            f"The file has {size:,} bytes, past the limit of {MAX_FILE_BYTES:,}. "
            "Save a sample of its rows, or fewer columns."
        )
    content = file.read_bytes()
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise TableError(
            "This is an old .xls workbook, or one with a password. Save it as plain xlsx or CSV."
        )
    if content.startswith((b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"%PDF")):
        raise TableError("This is a compressed file or a PDF. Unpack it, or save the table as CSV.")
    return content
