"""From a text file's bytes to numbered rows of cells: the encoding, then the separator."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterator

from labsupport.data.tables.numbers import Cell, is_number
from labsupport.data.tables.report import Notes, TableError, quote

# Keyed by the number that a spreadsheet program shows beside the row.
Rows = dict[int, list[Cell]]

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16, whose mark it begins with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_INVISIBLE = re.compile("[\ufeff\u200b\x00\x1a]")


def tidy(text: str) -> str:
    """Text that looks the same on screen becomes the same: one form of accents and line ends."""
    text = _INVISIBLE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def decode(content: bytes, encoding: str | None, notes: Notes) -> str:
    encoding = encoding or _evident_encoding(content)
    try:
        text = tidy(content.decode(encoding) if encoding else _guess_text(content, notes))
    except LookupError:
        raise TableError(f"encoding={encoding!r} is unknown. Try 'utf-8' or 'cp1252'.") from None
    except UnicodeError as error:
        raise TableError(
            f"The file's encoding is not {encoding or 'UTF-8 or Windows-1252'} ({error}). "
            "Save it as 'CSV UTF-8', or name its encoding, as in encoding='shift_jis'."
        ) from None
    if re.search("[\x01-\x08]", text[:4096]):
        raise TableError("This is not a text file. Save the table as CSV or xlsx.")
    if re.match(r'\s*(<[!?]|<html|<table|\[?\s*\{\s*"|\[\s*\[)', text[:4096], re.IGNORECASE):
        raise TableError("This is a web page, XML or JSON. Save the table itself as CSV or xlsx.")
    return text


def _evident_encoding(content: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if content.startswith(mark):
            return encoding
    # In UTF-16, every digit and separator comes with a zero byte.
    start = content[:4096]
    if start.count(0) > len(start) / 4:
        return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    return None


def _guess_text(content: bytes, notes: Notes) -> str:
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError as error:
        text = content.decode("cp1252")
        notes.warn(
            "The file is not UTF-8, so it was read as Windows-1252. If the letters in "
            f"{quote(text[max(error.start - 10, 0) : error.start + 10])} look wrong, name its "
            "encoding, as in encoding='cp1251'."
        )
        return text


def split_rows(text: str, separator: str | None) -> tuple[Rows, str]:
    """The text's rows, and the separator that divided them."""
    hint = re.match(r'"?sep=([^"\n])"?[,;\t]*\n', text, re.IGNORECASE)  # written for Excel
    if hint:
        text = text[hint.end() - 1 :]
    text = re.sub(r"(?m)^```\w*$", "", text)  # the fence round a table copied from a web page
    separator = separator or (hint[1] if hint else _choose_separator(text))
    rows: Rows = {}
    try:
        for number, cells in enumerate(_records(text, separator, strict=True), start=1):
            rows[number] = [cell.strip() for cell in cells]
    except csv.Error as error:
        raise TableError(
            f'Row {len(rows) + 1} has a quotation mark (") that does not enclose a whole cell, '
            f"or an enormous cell ({error}). Mend that row in a text editor, or pass separator= "
            f"if {separator!r} is not what separates the columns."
        ) from None
    return rows, separator


def _records(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    if separator == " ":
        text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
    else:
        text = re.sub(rf'" +(?={re.escape(separator)}|\n|$)', '"', text)
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _choose_separator(text: str) -> str:
    """Of the separators that divide most rows, the one that lays bare the most numbers."""
    sample = "\n".join(text[:100_000].split("\n")[:200])
    scores = {}
    for separator in "\t;|,":  # a tie goes to the earlier: commas also occur within numbers
        rows = [row for row in _records(sample, separator, strict=False) if "".join(row).strip()]
        body = rows[len(rows) // 2 :]  # clear of any title
        if sum(len(row) > 1 for row in body) >= len(body) / 2:
            scores[separator] = sum(is_number(cell.strip()) for row in body for cell in row)
    return max(scores, key=scores.__getitem__, default=" ")
