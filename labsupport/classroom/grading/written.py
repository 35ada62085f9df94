"""Find a student's answers in words, also where the cells have lost their labels."""

import re

from labsupport.classroom.editions import WRITTEN_STUB
from labsupport.classroom.grading.notebook import Notebook

_LONGEST_ANSWER = 20_000


def written_answer(name: str, notebook: Notebook, lesson: Notebook) -> str | None:
    """The text, which is empty if the student wrote none; `None` if its place cannot be found."""
    known = {cell.source.strip() for cell in lesson.cells} - {WRITTEN_STUB}
    question = question_for(name, lesson)
    labelled = [number for number, cell in enumerate(notebook.cells) if cell.label == name]
    after_question = [
        number + 1
        for number, cell in enumerate(notebook.cells)
        if question and cell.source.strip()[:80] == question[:80]
    ]
    if not (starts := after_question[:1] + labelled[:1]):
        return None
    numbers = set(labelled)
    for start in starts:
        # Students add cells of their own, so read on until the lesson resumes.
        for number, cell in enumerate(notebook.cells[start:], start):
            if number not in labelled and _resumes(cell.source.strip(), known):
                break
            numbers.add(number)
    parts = (notebook.cells[n].source.replace(WRITTEN_STUB, "").strip() for n in sorted(numbers))
    beside = [_added_to(question, notebook.cells[start - 1].source) for start in after_question[:1]]
    text = "\n\n".join(filter(None, [*beside, *parts]))
    return text if len(text) <= _LONGEST_ANSWER else text[:_LONGEST_ANSWER] + " [cut here]"


def question_for(name: str, lesson: Notebook) -> str:
    """The cell above the answer."""
    number = [cell.label for cell in lesson.cells].index(name)
    return lesson.cells[number - 1].source.strip() if number else ""


def _added_to(question: str, source: str) -> str:
    """The question's cell, from the first line with a new word. A release only takes words away."""
    asked = iter(re.findall(r"\w+", question))
    for word in re.finditer(r"\w+", source):
        if word[0] not in asked:  # which also passes over the words that were taken away
            return source[source.rfind("\n", 0, word.start()) + 1 :].strip()
    return ""


def _resumes(source: str, known: set[str]) -> bool:
    # A release changes the odd sentence and link, so a cell is known by its start or its end.
    return bool(source) and any(
        source[:40] == other[:40] or source[-40:] == other[-40:] for other in known
    )
