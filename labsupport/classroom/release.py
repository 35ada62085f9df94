"""Write an assignment to a folder, without replacing anything that is there."""

import os
from collections.abc import Callable
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from labsupport.classroom import ClassroomError
from labsupport.classroom.assignment import load_assignment
from labsupport.classroom.choices import RECORD_SUFFIX, Choices, record_of
from labsupport.classroom.editions import leaked_answers
from labsupport.classroom.grading.gradescope import autograder_zip
from labsupport.classroom.grading.marking import Marker
from labsupport.classroom.handout import hand_out, with_answers


def release(
    choices: Choices,
    folder: Path,
    *,
    edition: str = "assignment",
    hints: bool = True,
    gradescope: bool = False,
    say: Callable[[str], None] = print,
) -> None:
    assignment = load_assignment(choices)
    if choices.checks or not choices.is_shipped_lesson:
        Marker(assignment, seed=0).try_solutions()
    name, answered = assignment.name, with_answers(assignment, hints=hints)
    files: dict[str, tuple[bytes, str]] = {}
    leaked: list[str] = []
    if edition == "solution":
        files[f"{name}_solution.ipynb"] = _bytes(answered), "has the answers: keep it private"
    else:
        unanswered = hand_out(assignment, hints=hints)
        leaked = leaked_answers(answered, unanswered)
        files[f"{name}.ipynb"] = _bytes(unanswered), f"hand this out ({assignment.out_of:g} points)"
        files[name + RECORD_SUFFIX] = (
            record_of(choices, folder).encode(),
            "your choices, for `labsupport grade --lesson` (give it this folder)",
        )
    if gradescope:
        files[f"{name}_gradescope.zip"] = (
            autograder_zip(assignment),
            "upload it to Gradescope; it has the answers: keep it private",
        )
    _write_new({folder / file: content for file, (content, _) in files.items()})
    for file, (_, purpose) in files.items():
        say(f"{folder / file}: {purpose}")
    for name in leaked:
        say(f"Warning: most of the answer to {name} can be read elsewhere in the assignment.")


def _bytes(notebook: NotebookNode) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode()


def _write_new(files: dict[Path, bytes]) -> None:
    missing = {path: content for path, content in files.items() if not os.path.lexists(path)}
    for path, content in files.items():
        if path not in missing and not (path.is_file() and path.read_bytes() == content):
            raise ClassroomError(
                f"{path} exists and differs, so nothing was written. "
                "Move it away, or give another folder with --out."
            )
    for path, content in missing.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
