"""The web pages: feedback for each student, the class summary, and the written answers."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from labsupport.checks.cards import text_as_html
from labsupport.classroom.assignment import Assignment
from labsupport.classroom.grading.grades import Grade
from labsupport.classroom.grading.notebook import Notebook, from_document
from labsupport.classroom.grading.sheet import as_number
from labsupport.classroom.grading.written import question_for

_MISTAKES_SHOWN = 10
_UNSAFE_IN_FILE_NAMES = re.compile(
    r'[\x00-\x1f<>:"/\\|?*]|^\.|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE
)

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("labsupport.classroom.grading"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(number=as_number, prose=lambda text: Markup(text_as_html(text)))


def pages(
    assignment: Assignment, lesson: Notebook, grades: list[Grade]
) -> Iterator[tuple[str, bytes]]:
    """Each page's path in the output folder, and its content."""

    def page(template: str, **values: object) -> bytes:
        return _TEMPLATES.get_template(template).render(assignment=assignment, **values).encode()

    paths = _feedback_paths(grades)
    for grade in grades:
        yield paths[grade.student], page("feedback.html", grade=grade)
    graded = [grade for grade in grades if grade.total is not None]
    statuses = {
        name: Counter(grade.marked.verdicts[name].status for grade in graded)
        for name in assignment.points
    }
    totals = [grade.total or 0 for grade in graded]
    yield (
        "summary.html",
        page(
            "summary.html",
            grades=grades,
            graded=len(graded),
            mean=statistics.fmean(totals or [0]),
            median=statistics.median(totals or [0]),
            statuses=statuses,
            mistakes=_commonest_mistakes(graded),
            links={student: quote(path) for student, path in paths.items()},
        ),
    )
    if assignment.written_points:
        models = {cell.label: cell.source for cell in from_document(assignment.solution).cells}
        questions = {name: question_for(name, lesson) for name in assignment.written_points}
        yield (
            "written.html",
            page("written.html", grades=graded, questions=questions, models=models),
        )


def _commonest_mistakes(grades: list[Grade]) -> list[tuple[tuple[str, str, str], int]]:
    return Counter(
        (name, verdict.mistake, verdict.headline)
        for grade in grades
        for name, verdict in grade.marked.verdicts.items()
        if verdict.mistake
    ).most_common(_MISTAKES_SHOWN)


def _feedback_paths(grades: list[Grade]) -> dict[str, str]:
    paths, taken = {}, set()
    for grade in grades:
        stem = _UNSAFE_IN_FILE_NAMES.sub("_", grade.student).encode()[:150].decode(errors="ignore")
        while stem.casefold() in taken:  # Windows and macOS do not tell Ann from ann
            stem += "_"
        taken.add(stem.casefold())
        paths[grade.student] = f"feedback/{stem}.html"
    return paths
