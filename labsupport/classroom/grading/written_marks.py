"""The sheet in which the instructor marks written answers. Grading only ever adds rows to it."""

from pathlib import Path

from labsupport.classroom import ClassroomError
from labsupport.classroom.assignment import Assignment
from labsupport.classroom.grading.grades import Grade, WrittenMarks
from labsupport.classroom.grading.sheet import Sheet, as_number, inert, new_csv, number_in, text_at

FILE_NAME = "written_marks.csv"
_HEADER = ["student", "question", "out_of", "mark"]


def read_marks(path: Path, assignment: Assignment, students: list[str]) -> WrittenMarks:
    names = {inert(student).strip(): student for student in students}
    marks = {}
    for student, question, _, text in _rows(path):
        most = assignment.written_points.get(question)
        if not (text and most):
            continue
        mark = number_in(text)
        if mark is None or not 0 <= mark <= most:
            raise ClassroomError(
                f"{path}: the mark {text!r} for {student}, {question}, is not a number from 0 to "
                f"{most:g}. Mend it and run the same command again."
            )
        marks[names.get(student, student), question] = mark
    return marks


def with_new_rows(path: Path, assignment: Assignment, grades: list[Grade]) -> bytes | None:
    """The sheet with a row for each answer that awaits a mark, if it lacks any."""
    present = {(student, question) for student, question, _, _ in _rows(path)}
    rows = [
        [inert(grade.student), name, as_number(worth), ""]
        for name, worth in assignment.written_points.items()
        for grade in grades
        if name in grade.awaited and (inert(grade.student).strip(), name) not in present
    ]
    if not rows:
        return None
    return (
        Sheet(path).changed({}, rows) if path.exists() else new_csv([_HEADER, *rows], marked=True)
    )


def _rows(path: Path) -> list[list[str]]:
    if not path.exists():
        return []
    rows = [[text_at(row, column) for column in range(4)] for row in Sheet(path).rows]
    if rows[:1] != [_HEADER]:
        raise ClassroomError(f"{path} must start with the columns {', '.join(_HEADER)}. Mend it.")
    return rows[1:]
