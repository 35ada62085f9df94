"""Give each of one student's answers its fair verdict."""

import os
import re
import sys
import threading
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from labsupport.checks import Lesson
from labsupport.classroom import ClassroomError
from labsupport.classroom.assignment import Assignment
from labsupport.classroom.grading import Ungradable, digest
from labsupport.classroom.grading.notebook import Notebook, as_text, from_document
from labsupport.classroom.grading.process import Stopped, Worker
from labsupport.classroom.grading.program import Program
from labsupport.classroom.grading.statements import Step
from labsupport.classroom.grading.verdicts import Marked, Verdict
from labsupport.classroom.grading.work import Work
from labsupport.classroom.grading.worker import Request, Setup
from labsupport.classroom.grading.written import written_answers
from labsupport.lessons import lessons

_SECONDS_TO_EXPLAIN = 3
_MOST_EXTRAS = 10
_LACKING_HERE = re.compile(r"\b(ModuleNotFound|Import|FileNotFound|Permission|OS)Error\b.*")


@dataclass(frozen=True)
class Limits:
    """`seconds` is processor time for one answer; by default, what its exercise allows."""

    seconds: float | None = None
    megabytes: int = 2048
    diagnosis_seconds: float = 0.3


class Marker:
    def __init__(self, assignment: Assignment, seed: int, limits: Limits | None = None) -> None:
        self.assignment, self.limits = assignment, limits or Limits()
        self.cancelled = threading.Event()
        self.lesson = from_document(assignment.handed_out)
        self._names = tuple(assignment.exercises)
        self._handed_out = Program(self.lesson, self._names)
        self._solutions = Program(from_document(assignment.solution), self._names)
        checks = assignment.choices.checks
        self._setup = Setup(
            self._names,
            tuple(lesson.name for lesson in lessons() if self._draws_on(lesson)),
            checks and checks.resolve(),
            seed,
            self.limits.megabytes * 2**20,
            os.getpid(),
            assignment.choices.files,
        )

    def _draws_on(self, lesson: Lesson) -> bool:
        return any(exercise.name in self._names for exercise in lesson.exercises)

    def try_solutions(self) -> None:
        """A faulty check or too tight a limit must not become a zero for the whole class."""
        with closing(self._worker({})) as worker:
            verdicts = self._judge_all(self._solutions, worker, [])
        for name, verdict in verdicts.items():
            if verdict.status != "passed":
                details = "".join(f"\n{label}: {text}" for label, text in verdict.details)
                raise ClassroomError(
                    f"The solution to {name} in {self.assignment.choices.notebook.name} does not "
                    f"pass its own check. Mend the answer, the check or the limits.\n"
                    f"{verdict.headline}{details}"
                )

    def mark(self, work: Work) -> Marked:
        programs, causes = {}, dict(work.unread)
        for path in work.notebooks:
            try:
                programs[path] = self._program(work, path)
            except Ungradable as cause:
                causes[path] = str(cause)
        if not programs:
            return Marked(cause=_listed(causes), cells_digest=digest(work))
        path = max(reversed(programs), key=lambda path: self._attempts(programs[path]))
        program, notes = programs[path], []
        if self.assignment.counted and not self._attempts(program) and work.unread:
            causes = {path: "has no function written"} | work.unread
            return Marked(cause=_listed(causes), cells_digest=digest(work))
        if len(work.notebooks) > 1:
            notes.append(f"Of {len(work.notebooks)} notebooks, {_name(path)} was graded.")
        with closing(self._worker(work.modules_beside(path))) as worker:
            verdicts = self._judge_all(program, worker, notes)
            explained = {name: self._explain(name, program, verdicts, worker) for name in verdicts}
        code = {name: program.code_of(name) for name in verdicts}
        questions = self.assignment.written_points
        written, elsewhere = written_answers(questions, program.notebook, self.lesson)
        texts = [elsewhere, *work.extras[:_MOST_EXTRAS]]
        for other in sorted(programs.keys() - {path}):
            found, beside = written_answers(questions, programs[other].notebook, self.lesson)
            new = {beside, *found.values()} - {elsewhere, *written.values(), "", None}
            texts += [f"In `{_name(other)}`: {text}" for text in sorted(map(str, new))]
        damaged = {other: why for other, why in work.unread.items() if "damaged" in why}
        doubts = {
            name: _doubt(name, verdict, program, self._names) or _listed(damaged)
            for name, verdict in verdicts.items()
            if verdict.status != "passed"
        }
        rivals = [
            other
            for other, rival in programs.items()
            if any(rival.attempts(name) and rival.code_of(name) != code[name] for name in code)
        ]
        typed = self._mark_typed(program.notebook, has_files=any(texts[1:]))
        rivals += [
            other
            for other in sorted(programs.keys() - {path, *rivals})
            for name, text in self._mark_typed(programs[other].notebook).code.items()
            if text not in ("", typed.code[name])
        ]
        return Marked(
            verdicts=explained | typed.verdicts,
            written=written,
            notes=list(dict.fromkeys(notes)),
            released_points=program.notebook.released_points,
            code=code | typed.code,
            doubts={name: doubt for name, doubt in doubts.items() if doubt} | typed.doubts,
            elsewhere="\n\n".join(filter(None, texts)),
            file=path,
            rivals=list(dict.fromkeys(rivals)),
            typed_name=typed.typed_name,
            cells_digest=digest([cell.source for cell in program.notebook.cells]),
        )

    def _mark_typed(self, notebook: Notebook, has_files: bool = False) -> Marked:
        if not (self.assignment.problems or self.assignment.quizzes):
            return Marked()
        from labsupport.classroom.grading.typed_answers import mark_typed  # it loads matplotlib
        from labsupport.classroom.grading.unclear_answers import note_unclear

        marked = mark_typed(notebook, self.assignment)
        note_unclear(marked, notebook, self.lesson, self.assignment, has_files)
        return marked

    def _attempts(self, program: Program) -> int:
        return sum(program.attempts(n) or n in program.syntax_errors for n in self._names)

    def _program(self, work: Work, path: str) -> Program:
        program = Program(
            work.notebooks[path], self._names, self._handed_out, work.modules.values()
        )
        ours = sum(map(program.mentions, self._names))
        if ours <= len(self._names) / 2:
            # One lesson may supply a function that another asks for, so one name proves nothing.
            for lesson in lessons():
                names = [item.name for item in lesson.exercises if item.name not in self._names]
                if sum(map(program.mentions, names)) > max(ours, len(lesson.exercises) / 2):
                    raise Ungradable(f"is the wrong lesson: {lesson.name}")
        if self._names and not ours:
            raise Ungradable(f"defines none of the functions of {self.assignment.name}")
        return program

    def _worker(self, modules: dict[str, str]) -> Worker:
        return Worker(replace(self._setup, modules=modules), self.cancelled)

    def _explain(
        self, name: str, program: Program, verdicts: dict[str, Verdict], worker: Worker
    ) -> Verdict:
        """Look for the cause of a failure. All verdicts are in, so this cannot cost a mark."""
        verdict, seconds = verdicts[name], self.limits.diagnosis_seconds
        is_open = verdict.status == "failed" and not (verdict.mistake or verdict.was_stopped)
        if not (seconds and is_open and program.attempts(name)):
            return verdict
        request = replace(self._readings(name, program, verdicts)[0], diagnosis_seconds=seconds)
        try:
            explained = _verdict(worker.ask(request, _SECONDS_TO_EXPLAIN))
        except Stopped:
            return verdict
        return explained if explained.status == "failed" and explained.details else verdict

    def _judge_all(self, program: Program, worker: Worker, notes: list[str]) -> dict[str, Verdict]:
        verdicts: dict[str, Verdict] = {}
        lost: set[Step] = set()
        for name in self.assignment.counted:
            verdicts[name] = _without_running(name, program, notes) or self._judge(
                name, program, verdicts, worker, lost, notes
            )
        return verdicts

    def _judge(
        self,
        name: str,
        program: Program,
        earlier: dict[str, Verdict],
        worker: Worker,
        lost: set[Step],
        notes: list[str],
    ) -> Verdict:
        """Passed if any fair reading of the notebook passes; otherwise the first one's verdict."""
        verdicts = []
        for request in self._readings(name, program, earlier):
            verdicts.append(self._run(request, worker, lost, notes))
            if verdicts[-1].status == "passed":
                if wrong := [other for other, _ in request.stand_ins if other in earlier]:
                    notes.append(f"{name} was judged with a right {' and '.join(wrong)}.")
                return verdicts[-1]
        if verdicts[0].was_stopped:
            notes.append(f"{name} had to be stopped.")
        return verdicts[0]

    def _readings(self, name: str, program: Program, earlier: dict[str, Verdict]) -> list[Request]:
        # Only earlier answers are replaced, or two that merely call each other would both pass.
        before = self._names[: self._names.index(name)]
        wrong = [n for n in before if n not in earlier or earlier[n].status != "passed"]
        endless = [n for n in wrong if n in earlier and earlier[n].was_stopped]
        requests = []
        # The student's own versions get a turn too: this answer may make up for their fault.
        for replaced in (wrong, endless):
            for at_end in (False, True):
                steps, called = program.steps_for(name, replaced, at_end=at_end)
                stand_ins = tuple((n, self._solutions.steps_for(n)[0]) for n in called)
                requests.append(Request(name, steps, stand_ins))
        return list(dict.fromkeys(requests))

    def _run(self, request: Request, worker: Worker, lost: set[Step], notes: list[str]) -> Verdict:
        """Start again, without it, after each step that hangs or dies."""
        seconds = self.limits.seconds or self.assignment.exercises[request.answer].seconds
        while True:
            steps = tuple(step for step in request.steps if step not in lost)
            try:
                reply = worker.ask(replace(request, steps=steps), seconds)
            except Stopped as stopped:
                if stopped.step is None:
                    return Verdict("failed", f"Your function {stopped}.", was_stopped=True)
                lost.add(steps[stopped.step])
                notes.append(f"Left out: {steps[stopped.step].place}, which {stopped}.")
            else:
                return _verdict(reply)


def _verdict(reply: dict[str, Any]) -> Verdict:
    details = [(label, as_text(text)) for label, text in reply["details"]]
    return Verdict(reply["status"], as_text(reply["headline"]), reply.get("mistake"), details)


def _without_running(name: str, program: Program, notes: list[str]) -> Verdict | None:
    error = program.syntax_errors.get(name)
    if error:
        notes.append(f"A cell that defines {name} has a syntax error ({error}).")
    if place := program.not_in_code.get(name):
        notes.append(f"{name} is in {place}. It was read as code.")
    if program.attempts(name):
        return None
    if error:
        return Verdict("failed", f"Python cannot read the cell with this function: {error}.")
    if program.mentions(name):
        return Verdict("not_attempted", "The function is as it was handed out.")
    notes.append(f"No function is called {name}.")
    return Verdict("not_attempted", f"The notebook has no function called `{name}`.")


def _doubt(name: str, verdict: Verdict, program: Program, answers: tuple[str, ...]) -> str:
    """Why an answer that did not pass here may have passed for the student."""
    errors = [text for label, text in verdict.details if label.startswith(("Error", "The fault"))]
    if lacking := _LACKING_HERE.search("\n".join([verdict.headline, *errors])):
        return f"it needs something that the grader lacks ({lacking[0].rstrip('.')})"
    if not program.mentions(name):
        return "no function of this name was found"
    if name in program.not_in_code and not program.attempts(name):
        return f"it is in {program.not_in_code[name]}, and is not plain code"
    theirs = tuple(map(int, re.findall(r"\d+", program.notebook.python)[:2]))
    if not theirs or theirs > sys.version_info[:2]:
        used = {n for step in program.steps_for(name)[0] for n in step.statement.uses}
        for unread in sorted({name, *used.difference(answers)} & set(program.syntax_errors)):
            return (
                f"Python {sys.version_info[0]}.{sys.version_info[1]} cannot read "
                f"{program.syntax_errors[unread]}, and the student's Python may be newer"
            )
    if name in program.notebook.shown_as_passed:
        return "the notebook shows that its check passed"
    return ""


def _listed(causes: dict[str, str]) -> str:
    listed = [f"{_name(path)} {cause}" for path, cause in causes.items()]
    return "; ".join(listed[:5]) + (f"; and {len(listed) - 5} more files" if listed[5:] else "")


def _name(path: str) -> str:
    return PurePosixPath(path).name
