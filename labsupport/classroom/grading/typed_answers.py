"""Mark the numbers and letters that a student typed: their own problems, and quiz questions."""

import re
from typing import Any

from labsupport.checks.pencil import in_text
from labsupport.checks.quizzes import by_letter
from labsupport.classroom.assignment import Assignment
from labsupport.classroom.grading.notebook import Notebook
from labsupport.classroom.grading.verdicts import Marked, Verdict
from labsupport.homework import HEADING, faults_in, pose_for, read_answers, read_choice, version_of
from labsupport.lessons.shared.problem import Posed

_NAME = re.compile(r"""^my_name *= *(?:"(.*?)"|'(.*?)'|(\d+))""", re.MULTILINE)
_NAME_SHOWN = re.compile(rf"{HEADING} `(.*)`:")
_BLANK = Verdict("not_attempted", "No answer was typed.")
_MISSING = "its cell was not found"


def mark_typed(notebook: Notebook, assignment: Assignment) -> Marked:
    code = "\n\0\n".join(re.sub(r"(?m)^ *#.*", "", cell.source) for cell in notebook.cells)
    names = [name for found in _NAME.findall(code) if (name := "".join(found).strip())]
    marked = Marked(typed_name=version_of(names[-1]) if names and assignment.problems else "")
    for name in assignment.quizzes:
        _mark_quiz(name, code, assignment, marked)
    for name in assignment.problems:
        _mark_problem(name, code, assignment, marked)
    shown = {version_of(n) for cell in notebook.cells for n in _NAME_SHOWN.findall(cell.printed)}
    if others := sorted(shown - {marked.typed_name.replace("`", "'")}):
        for name in assignment.problems:
            if marked.verdicts[name].status == "failed":
                marked.doubts[name] = f"the notebook shows the numbers for {others[0]!r}"
    return marked


def _mark_quiz(name: str, code: str, assignment: Assignment, marked: Marked) -> None:
    calls = re.findall(rf"""record_choice\(\s*["']{name}["']\s*,([^,\0]*)""", code)
    chosen = [letter for call in calls if (letter := read_choice(re.sub("[\"'\n]", "", call)))]
    question = assignment.quizzes[name]
    options = by_letter(question)
    marked.code[name], marked.verdicts[name] = "".join(chosen[-1:]), _BLANK
    if not calls:
        marked.doubts[name] = _MISSING
    elif chosen and chosen[-1] not in options:
        marked.doubts[name] = f"{chosen[-1][:40]!r} is not one of its letters"
        marked.verdicts[name] = Verdict("failed", "That is not one of the letters.")
    elif chosen:
        option = options[chosen[-1]]
        headline = f"{question.text}\nYou chose: {option.text}\n{option.explanation}"
        if not option.right:
            headline += f"\nThe right answer: {next(o.text for o in options.values() if o.right)}"
        mistake = None if option.right else f"option ({chosen[-1]})"
        marked.verdicts[name] = Verdict("passed" if option.right else "failed", headline, mistake)


def _mark_problem(name: str, code: str, assignment: Assignment, marked: Marked) -> None:
    calls = re.findall(rf"(?s)\b{name}\.record\((.*?)(?=\w+\.record\(|\0|\Z)", code)
    answers = {part: entries for call in calls for part, entries in read_answers(call).items()}
    # With the name, so that a mark given by hand is not kept for other numbers.
    lines = [f"{part} = {', '.join(map(in_text, entries))}" for part, entries in answers.items()]
    marked.code[name] = "\n".join([f"# for {marked.typed_name}", *lines] if lines else [])
    marked.verdicts[name] = _BLANK
    if not calls:
        marked.doubts[name] = _MISSING
    elif answers and not marked.typed_name:
        marked.doubts[name] = "it has answers, but my_name is empty or is not plain text"
        marked.verdicts[name] = Verdict("failed", "Without your name, your numbers are unknown.")
    elif answers:
        posed = pose_for(marked.typed_name, assignment.problems[name], assignment.salt_for(name))
        faults = faults_in(posed.parts, answers)
        marked.verdicts[name] = _verdict(posed, answers, faults)
        if faults and marked.verdicts[name].status != "passed":
            marked.doubts[name] = f"the answer to {next(iter(faults))} cannot be read"


def _verdict(posed: Posed, answers: dict[str, list[Any]], faults: dict[str, str]) -> Verdict:
    parts = posed.parts
    marks = {part.name: part.mark(answers.get(part.name)) for part in parts}
    missed = [part for part in parts if marks[part.name].status != "right"]
    lines = [f"Parts right: {len(parts) - len(missed)} of {len(parts)}."]
    for part in missed:
        mark = marks[part.name]
        lines.append(f"`{part.name}`: {mark.comment if mark.status == 'wrong' else 'Incomplete.'}")
    lines += [f"`{n}`: {fault}" for n, fault in faults.items() if n not in marks]
    key = "\n".join(f"{part.name} = {in_text(part.answer)}" for part in missed)
    return Verdict(
        "failed" if missed else "passed",
        "\n".join(lines),
        next((mark.mistake for mark in marks.values() if mark.mistake), None),
        [("The right values", key)] if missed else [],
        share=1 - len(missed) / len(parts),
        question=posed.with_parts("").text,
    )
