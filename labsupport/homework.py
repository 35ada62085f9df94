"""What an assignment's problems and quiz questions call. Nothing here says what is right.

Answers are text in the cell itself, so that this module and the grader read the very same thing.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import Any

from labsupport.checks.cards import Note
from labsupport.checks.pencil import Part
from labsupport.lessons.problem_kinds import pose
from labsupport.lessons.shared.problem import Page, Posed

HEADING = "The numbers for"

_NO_NAME = Note(
    "Waiting for your name.",
    "Type it between the quotes after `my_name =`, above. Run that cell, and then this one again.",
)
# A name after an operator starts no new answer, as in `alpha = 2/eta = 2/17`.
_ANSWER = re.compile(r"""(\w+)\s*=((?:[-+*/^=] *\w+|(?!\b\w+\s*=|"{3}|'{3}).)*)""", re.DOTALL)
# Brackets between digits stay, or `2(1/3)` would be read as 21/3.
_BRACKETS = re.compile(r"""((?<=[\d.])[][(){}"']+(?=[\d.]))|[][(){}"']""")


def version_of(name: str) -> str:
    """Capitals and spacing do not change a student's numbers."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def pose_for(name: str, kind: str, salt: str) -> Posed:
    # Not a number, so that it is no seed of `practice`.
    return pose(kind, f"{salt} {version_of(name)}")


def read_answers(text: str) -> Iterator[tuple[str, list[Any]]]:
    """The name and the entries of each `part = ...` that is not left blank."""
    for part, value in _ANSWER.findall(re.sub("#.*", "", text)):
        written = _BRACKETS.sub(r"\1", value).strip().rstrip(",")
        entries = [entry.strip() for entry in written.split(",")] if written else []
        if set(entries) - {"...", ""} or (not entries and "[" in value):
            yield part, [... if entry == "..." else entry for entry in entries]


def read_choice(text: str) -> str:
    return text.strip(" ().").lower()


class OwnProblem:
    """A problem whose numbers come from the student's name. End a cell with it to see it."""

    def __init__(self, kind: str, name: object, salt: str) -> None:
        self._kind, self._name, self._salt = kind, str(name).strip(), salt

    def record(self, text: object = None, *more: object, **named: object) -> Note:
        """Show how the answers in `text` will be read."""
        if not self._name:
            return _NO_NAME
        if more or named or not isinstance(text, str):
            advice = "Write them between the two triple quotes, one on each line, as in `b = 3/4`."
            return Note("Your answers cannot be read.", advice, "bad")
        parts = pose_for(self._name, self._kind, self._salt).parts
        answers = dict(read_answers(text))
        if faults := faults_in(parts, answers):
            lines = "".join(f"\n`{name}`: {fault}" for name, fault in faults.items())
            return Note("Some answers cannot be read.", lines, "bad")
        if not answers:
            return Note("Not attempted yet.", "Put your answers in place of the dots.")
        blank = [f"`{part.name}`" for part in unfinished(parts, answers)]
        rest = f" Still to fill in: {', '.join(blank)}." if blank else ""
        return Note("Your answers can be read.", f"They are marked after you hand in.{rest}")

    def _page(self) -> Page | Note:
        if not self._name:
            return _NO_NAME
        posed = pose_for(self._name, self._kind, self._salt)
        name = self._name.replace("`", "'")
        return posed.with_parts(f"{HEADING} `{name}`:")

    def __repr__(self) -> str:
        return repr(self._page())

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display(self._page())


def unfinished(parts: Sequence[Part], answers: dict[str, list[Any]]) -> list[Part]:
    return [part for part in parts if ... in answers.get(part.name, [...])]


def faults_in(parts: Sequence[Part], answers: dict[str, list[Any]]) -> dict[str, str]:
    """Why each of these answers cannot be read."""
    by_name = {part.name: part for part in parts}
    unknown = f"This problem has no such part. It has {', '.join(by_name)}."
    faults = {n: by_name[n].fault_in(a) if n in by_name else unknown for n, a in answers.items()}
    return {name: fault for name, fault in faults.items() if fault}


def record_choice(question: str, choice: object, *, options: int) -> Note:
    """Show how the letter chosen for a quiz question will be read."""
    letters = list(ascii_lowercase[:options])
    advice = f"Type one of the letters {', '.join(letters)} between the empty quotes."
    if choice == "":
        return Note("Not attempted yet.", advice)
    if not isinstance(choice, str) or read_choice(choice) not in letters:
        return Note("Your choice cannot be read.", advice, "bad")
    return Note(f"You chose ({read_choice(choice)}).", f"`{question}` is marked after you hand in.")
