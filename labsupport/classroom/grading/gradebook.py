"""Fill in one column of a Canvas gradebook export or a Moodle grading worksheet."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from labsupport.classroom import ClassroomError
from labsupport.classroom.grading.grades import Grade
from labsupport.classroom.grading.sheet import Field, Sheet, as_number, number_in, text_at
from labsupport.classroom.grading.submissions import Submission

_CANVAS_ASSIGNMENT = re.compile(r"(.*?)\s*\((\d+)\)", re.DOTALL)
_MOODLE_IDENTIFIER = re.compile(r"[^\d@]+?(\d+)")  # "Participant 7", in any language

Row = list[Field]


class Gradebook:
    """It is read before any grading, so that a wrong file or column is refused at once."""

    def __init__(self, path: Path, column: str | None = None, *, scale: bool = False) -> None:
        if not path.is_file():
            raise ClassroomError(f"There is no file {path}. Give --gradebook the exported CSV.")
        self.path, self._scale, self._sheet = path, scale, Sheet(path)
        self._by_number: defaultdict[str, list[Row]] = defaultdict(list)
        self._by_name: defaultdict[str, list[Row]] = defaultdict(list)
        rows = self._sheet.rows
        for number, header in enumerate(rows):
            self._titles = [cell.text for cell in header]
            if self._read_canvas(rows[number + 1 :], column):
                break
            if self._read_moodle(rows[number + 1 :], column):
                break
        else:
            raise ClassroomError(
                f"{path} is neither a Canvas gradebook (columns Student and ID) nor a Moodle "
                "grading worksheet (rows of Participant and a number). Give the file as exported."
            )
        if scale and not number_in(self._maximum):
            raise ClassroomError(f"{path} gives no maximum to scale to. Leave out --scale.")

    def require_a_match(self, submissions: list[Submission]) -> None:
        if not any(map(self._row_of, submissions)):
            raise ClassroomError(
                f"None of the students is in {self.path}. Export it from the {self._platform} "
                "course and assignment that the submissions come from."
            )

    def filled(self, grades: list[Grade], out_of: float, say: Callable[[str], None]) -> bytes:
        maximum = number_in(self._maximum)
        factor = maximum / out_of if self._scale and maximum and out_of else 1.0
        claims: defaultdict[Field, list[Grade]] = defaultdict(list)
        for grade in grades:
            if row := self._row_of(grade.submission):
                claims[row[self._column]].append(grade)
            else:
                say(f"Warning: {grade.student} has no single, whole row in {self.path.name}.")
        cells = {}
        for cell, (grade, *others) in claims.items():
            if others:
                names = " and ".join(item.student for item in (grade, *others))
                say(f"Warning: {names} share a row of {self.path.name}, which is left as it was.")
            elif grade.total is not None and not grade.awaited:
                cells[cell] = as_number(grade.total * factor).replace(".", self._decimal_sign())
        title = self._titles[self._column]
        say(f"Filled in {len(cells)} of {len(grades)} marks under {title!r} for {self._platform}.")
        if maximum is None:
            say(f"Warning: the file gives no maximum. Check that {title!r} is out of {out_of:g}.")
        elif not self._scale and abs(maximum - out_of) > 0.005:
            say(
                f"Warning: the marks are out of {out_of:g}, but {title!r} is out of {maximum:g}. "
                "Add --scale to convert them."
            )
        return self._sheet.changed(cells)

    def _decimal_sign(self) -> str:
        """That of the export's own numbers, since the site reads them in its language."""
        for text in (self._maximum, *(cell.text for row in self._sheet.rows for cell in row)):
            if found := re.fullmatch(r"\d+([.,])\d+", text):
                return found[1]
        return "."

    def _row_of(self, submission: Submission) -> Row | None:
        if submission.platform == self._platform:
            rows = self._by_number[submission.number]
        else:
            rows = self._by_name[_folded(submission.student)]
        return rows[0] if len(rows) == 1 and self._column < len(rows[0]) else None

    def _read_canvas(self, rows: list[Row], wanted: str | None) -> bool:
        titles = [title.casefold() for title in self._titles]
        if "id" not in titles or not {"student", "lastname"} & set(titles):
            return False
        self._platform, id_column = "Canvas", titles.index("id")
        columns = [n for n, title in enumerate(titles) if _CANVAS_ASSIGNMENT.fullmatch(title)]
        if not columns:
            raise ClassroomError(
                f"{self.path} has no assignment. Make it in Canvas, and export the grades again."
            )
        self._column = self._pick(columns, wanted, columns[0] if len(columns) == 1 else None)
        # "Points Possible", in any language, is the row that has a number and no student's id.
        unowned = (text_at(row, self._column) for row in rows if not text_at(row, id_column))
        self._maximum = next((text for text in unowned if number_in(text) is not None), "")
        naming = [n for n, title in enumerate(titles) if re.fullmatch("student|(sis .*)?id", title)]
        for row in rows:
            if number := re.fullmatch(r"(\d+)([.,]0+)?", text_at(row, id_column)):
                self._index(row, number[1], naming)
        return True

    def _read_moodle(self, rows: list[Row], wanted: str | None) -> bool:
        titles = [title.casefold() for title in self._titles]
        id_column = titles.index("identifier") if "identifier" in titles else 0
        numbers = [_MOODLE_IDENTIFIER.fullmatch(text_at(row, id_column)) for row in rows]
        starts_here = any(numbers if "identifier" in titles else numbers[:1])
        if not starts_here or sum(map(bool, titles)) < 4:
            return False
        students = [(row, number[1]) for row, number in zip(rows, numbers, strict=True) if number]
        columns = list(range(len(titles)))
        # In any language, the grade stands just before the maximum, which is the same for all.
        maxima = [
            column
            for column in columns[1:]
            if len(texts := {text_at(row, column) for row, _ in students}) == 1
            and number_in(texts.pop())
        ]
        before = [text_at(row, column - 1) or "0" for column in maxima for row, _ in students]
        holds_marks = all(number_in(text) is not None for text in before)
        evident = maxima[0] - 1 if len(maxima) == 1 and holds_marks else None
        self._platform = "Moodle"
        self._column = self._pick(
            columns, wanted, titles.index("grade") if "grade" in titles else evident
        )
        maximum = titles.index("maximum grade") if "maximum grade" in titles else self._column + 1
        self._maximum = text_at(students[0][0], maximum) if maximum in maxima else ""
        for row, number in students:
            self._index(row, number, columns[: self._column])
        return True

    def _pick(self, columns: list[int], wanted: str | None, evident: int | None) -> int:
        if wanted is None and evident is not None:
            return evident

        def names(title: str) -> list[str]:
            parts = _CANVAS_ASSIGNMENT.fullmatch(title)
            return [_folded(name) for name in (title, *(parts.groups() if parts else ()))]

        matches = [n for n in columns if wanted and _folded(wanted) in names(self._titles[n])]
        if len(matches) != 1:
            titles = ", ".join(repr(self._titles[column]) for column in columns)
            raise ClassroomError(
                f"Which column of {self.path.name} takes the marks? Give --column one of: {titles}."
            )
        return matches[0]

    def _index(self, row: Row, number: str, naming: list[int]) -> None:
        self._by_number[number].append(row)
        for name in {_folded(text_at(row, column)) for column in naming}:
            self._by_name[name].append(row)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())
