"""Mark the numbers and letters that a student typed: their own problems, and quiz questions."""

import re
from dataclasses import replace
from itertools import accumulate, permutations
from typing import Any

from labsupport.checks.pencil import in_text
from labsupport.checks.quizzes import by_letter
from labsupport.classroom.assignment import Assignment
from labsupport.classroom.grading.notebook import Notebook
from labsupport.classroom.grading.roster import unaccented
from labsupport.classroom.grading.verdicts import Marked, Verdict
from labsupport.classroom.typed_questions import blank_answer
from labsupport.homework import HEADING, faults_in, pose_for, read_answers, read_choice, version_of
from labsupport.lessons.shared.problem import Posed

_NAME = re.compile(r"""^my_name *= *(?:"(.*?)"|'(.*?)'|(\d+))""", re.MULTILINE)
_NAME_SHOWN = re.compile(rf"{HEADING} `(.*)`:")
_BLANK = Verdict("not_attempted", "No answer was typed.")
_INCOMPLETE = "Incomplete."
_LONGEST_CELL = 2000


def mark_typed(notebook: Notebook, assignment: Assignment, has_other_text: bool = False) -> Marked:
    code = "\n\0\n".join(re.sub(r"(?m)^ *#.*", "", cell.source) for cell in notebook.cells)
    names = [name for found in _NAME.findall(code) if (name := "".join(found).strip())]
    marked = Marked(typed_name=version_of(names[-1]) if names and assignment.problems else "")
    shown = {version_of(n) for cell in notebook.cells for n in _NAME_SHOWN.findall(cell.printed)}
    other_names = sorted(shown - {marked.typed_name.replace("`", "'")})
    for name in [*assignment.quizzes, *assignment.problems]:
        mark = _mark_quiz if name in assignment.quizzes else _mark_problem
        doubt, verdict = mark(name, code, assignment, marked), marked.verdicts[name]
        if verdict.status == "passed":
            continue
        call = re.compile(rf"""(?m)^[^#\n]*(record_choice\(\s*["']{name}["']|\b{name}\.record\()""")
        cells = (cell for cell in notebook.cells if cell.label == name or call.search(cell.source))
        typed = "\n\n".join(cell.source for cell in cells)
        if not typed:
            doubt = "its cell was not found"
        elif verdict is _BLANK and typed.split() != blank_answer(name, assignment).split():
            doubt = "its cell was changed, and holds no answer that can be read"
        elif (verdict is _BLANK or _INCOMPLETE in verdict.headline) and (
            has_other_text or "#" in typed
        ):
            doubt = doubt or "an answer is missing, and may be in their other text or files"
        if other_names and name in assignment.problems and verdict.status == "failed":
            doubt = f"it shows the numbers for {other_names[0]!r}, which is not what my_name says"
        if doubt:
            details = [("As typed", typed[:_LONGEST_CELL])] * bool(typed) + verdict.details
            marked.doubts[name], marked.verdicts[name] = doubt, replace(verdict, details=details)
    return marked


def _mark_quiz(name: str, code: str, assignment: Assignment, marked: Marked) -> str:
    """Returns why a person should look, unless the answer passed."""
    calls = re.findall(rf"""record_choice\(\s*["']{name}["']\s*,([^,\0]*)""", code)
    chosen = [letter for call in calls if (letter := read_choice(re.sub("[\"'\n]", "", call)))]
    question = assignment.quizzes[name]
    options = by_letter(question)
    marked.code[name], marked.verdicts[name] = "".join(chosen[-1:]), _BLANK
    if not chosen:
        return ""
    if not (option := options.get(chosen[-1])):
        marked.verdicts[name] = Verdict("failed", "That is not one of the letters.")
        return f"{chosen[-1][:40]!r} is not one of its letters"
    headline = f"{question.text}\nYou chose: {option.text}\n{option.explanation}"
    if not option.right:
        headline += f"\nThe right answer: {next(o.text for o in options.values() if o.right)}"
    mistake = None if option.right else f"option ({chosen[-1]})"
    marked.verdicts[name] = Verdict("passed" if option.right else "failed", headline, mistake)
    return "it has several answers, and the last was marked" * (len(set(chosen)) > 1)


def _mark_problem(name: str, code: str, assignment: Assignment, marked: Marked) -> str:
    """Returns why a person should look, unless the answer passed."""
    calls = re.findall(rf"(?s)\b{name}\.record\((.*?)(?=\w+\.record\(|\0|\Z)", code)
    answers = dict(typed := [answer for call in calls for answer in read_answers(call)])
    # With the name, so that a mark given by hand is not kept for other numbers.
    lines = [f"{part} = {', '.join(map(in_text, entries))}" for part, entries in answers.items()]
    marked.code[name] = "\n".join([f"# for {marked.typed_name}", *lines] if lines else [])
    marked.verdicts[name] = _BLANK
    if not answers:
        return ""
    if not marked.typed_name:
        marked.verdicts[name] = Verdict("failed", "Without your name, your numbers are unknown.")
        return "it has answers, but my_name is empty or is not plain text"
    kind, salt = assignment.problems[name], assignment.salt_for(name)
    posed = pose_for(marked.typed_name, kind, salt)
    faults = faults_in(posed.parts, answers)
    marked.verdicts[name] = verdict = _verdict(posed, answers, faults)
    if faults:
        return f"what was typed for {' and '.join(faults)} cannot be read"
    if twice := sorted({part for part, entries in typed if entries != answers[part]}):
        return f"it has several answers for {' and '.join(twice)}, and the last was marked"
    # Running all cells after correcting the name leaves no trace of the earlier numbers.
    # Every part must fit, since with such small numbers several often do by chance.
    for earlier in _other_forms(marked.typed_name) if verdict.status == "failed" else ():
        if _verdict(pose_for(earlier, kind, salt), answers, {}).status == "passed":
            return f"its answers fit the numbers for {earlier!r}, so my_name may have been changed"
    return ""


def _other_forms(name: str) -> list[str]:
    """With fewer words, in another order, or without accents."""
    words = re.findall(r"[^\s,]+", name)[:4]
    pairs = map(" ".join, permutations(words, 2))
    return sorted({*words, *pairs, *accumulate(words, "{} {}".format), unaccented(name)} - {name})


def _verdict(posed: Posed, answers: dict[str, list[Any]], faults: dict[str, str]) -> Verdict:
    parts = posed.parts
    marks = {part.name: part.mark(answers.get(part.name)) for part in parts}
    missed = [part for part in parts if marks[part.name].status != "right"]
    lines = [f"Parts right: {len(parts) - len(missed)} of {len(parts)}."]
    for part in missed:
        mark = marks[part.name]
        lines.append(f"`{part.name}`: {mark.comment if mark.status == 'wrong' else _INCOMPLETE}")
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
