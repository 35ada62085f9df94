"""Turn verdicts into points, and those into `grades.csv`."""

import math
from dataclasses import dataclass

from labsupport.classroom.assignment import Assignment
from labsupport.classroom.grading.marking import Marked
from labsupport.classroom.grading.sheet import as_number, inert, new_csv
from labsupport.classroom.grading.submissions import Submission

WrittenMarks = dict[tuple[str, str], float]
"""The instructor's marks, by student and question."""


@dataclass(frozen=True)
class Grade:
    """`scores` lacks a written answer until the instructor has marked it."""

    submission: Submission
    marked: Marked
    scores: dict[str, float]
    awaited: list[str]
    was_released_otherwise: bool

    @property
    def student(self) -> str:
        return self.submission.student

    @property
    def total(self) -> float | None:
        return None if self.marked.cause else math.fsum(self.scores.values())

    @property
    def notes(self) -> list[str]:
        notes = ["Handed in late."] if self.submission.is_late else []
        if self.marked.cause:
            notes.append(f"Could not grade: {self.marked.cause}.")
        if self.was_released_otherwise:
            notes.append("The notebook was released with other exercises or points.")
        if self.awaited:
            notes.append(f"Not yet marked, and not in the total: {', '.join(self.awaited)}.")
        return notes + self.marked.notes


def grade_of(
    submission: Submission, marked: Marked, assignment: Assignment, written_marks: WrittenMarks
) -> Grade:
    scores = {
        name: assignment.points[name] if verdict.status == "passed" else 0.0
        for name, verdict in marked.verdicts.items()
    }
    awaited = []
    for name, text in marked.written.items():
        if not assignment.written_points[name]:
            continue
        if (submission.student, name) in written_marks or text == "":
            scores[name] = written_marks.get((submission.student, name), 0.0)
        else:
            awaited.append(name)
    otherwise = marked.released_points not in (None, assignment.all_points)
    return Grade(submission, marked, scores, awaited, otherwise)


def grades_csv(grades: list[Grade], assignment: Assignment) -> bytes:
    def shown(number: float | None) -> str:
        return "" if number is None else as_number(number)

    names = list(assignment.all_points)
    rows = [["student", "status", "total", "out_of", *names, "notes"]]
    for grade in grades:
        rows.append(
            [
                inert(grade.student),
                "ungradable" if grade.marked.cause else "graded",
                shown(grade.total),
                shown(assignment.out_of),
                *(shown(grade.scores.get(name)) for name in names),
                inert(" ".join(grade.notes)),
            ]
        )
    return new_csv(rows)
