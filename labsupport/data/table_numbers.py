"""Numbers as people write them: 1.5, 1,5, 1,234.5, 1.234,5 and 1 234,5."""

import math
import re
from collections.abc import Iterable

import pandas as pd

from labsupport.data.table_report import Notes, TableError, quote

# A workbook's numbers arrive as numbers. Every other cell is text, and "" when it is empty.
Cell = str | float

MISSING_WORDS = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-", "–", "—", "."}
_SPACERS = " \u00a0\u202f\u2009'’"


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands}{_SPACERS}]\d{{3}})+"
    return re.compile(rf"[-+−]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans("−", "-", "," + _SPACERS),
    ",": str.maketrans("−,", "-.", "." + _SPACERS),
}
_TWO_READINGS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}(?:[eE][-+]?\d+)?")


def to_number(cell: Cell, decimal: str) -> float:
    """The cell's value with this decimal mark, or NaN if it is no such number."""
    if not isinstance(cell, str):
        return float(cell)
    if _PATTERNS[decimal].fullmatch(cell):
        return float(cell.translate(_TO_PYTHON[decimal]))
    return math.nan


def is_number(cell: Cell) -> bool:
    """Whether the cell is a number with either decimal mark."""
    if not isinstance(cell, str):
        return True
    return bool(_PATTERNS["."].fullmatch(cell) or _PATTERNS[","].fullmatch(cell))


def is_word(cell: Cell) -> bool:
    """Whether the cell is neither a number nor a usual way to write a missing number."""
    return not is_number(cell) and str(cell).lower() not in MISSING_WORDS


def is_text(cells: Iterable[Cell]) -> bool:
    """Whether a column holds more words than numbers."""
    return sum(-1 if is_number(cell) else is_word(cell) for cell in cells) > 0


def choose_decimal(columns: pd.DataFrame, comma_separated: bool, notes: Notes) -> str:
    """The file's decimal mark, from the first number that can be read in one way only."""
    marked = (
        (f"{quote(cell)} (row {row}, column {quote(name)})", cell)
        for name, column in columns.select_dtypes(object).items()
        for row, cell in column.items()
        if isinstance(cell, str) and ("." in cell or "," in cell) and is_number(cell)
    )
    doubtful: dict[str, str] = {}
    for place, cell in marked:
        if _TWO_READINGS.fullmatch(cell):
            doubtful.setdefault("," if "," in cell else ".", place)
            continue
        decimal = "." if _PATTERNS["."].fullmatch(cell) else ","
        if decimal == "," or doubtful or not comma_separated:
            notes.add(f"The decimal mark is {decimal!r}, as {place} shows.")
        return decimal
    if comma_separated and "," not in doubtful:
        if doubtful:
            notes.add(f"Read {doubtful['.']} as a decimal, since commas separate the columns.")
    elif doubtful:
        mark, place = doubtful.popitem()
        other = "," if mark == "." else "."
        raise TableError(
            f"{place} is ambiguous, and no other number settles it. Pass decimal={mark!r} if "
            f"{mark!r} is the decimal mark, or decimal={other!r} if it separates thousands."
        )
    return "."
