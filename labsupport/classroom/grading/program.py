"""Pick from a notebook the statements that one answer needs. Nothing else in it is ever run."""

import builtins
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from labsupport.classroom.grading.notebook import Notebook
from labsupport.classroom.grading.statements import Statement, parse_cell

_DEF = re.compile(r"^\s*def\s+(\w+)", re.MULTILINE)


@dataclass(frozen=True, order=True)
class Step:
    """A statement at its place. Cells count from 1; a step lent by the lesson has one below 0."""

    cell: int
    position: int
    statement: Statement = field(compare=False)
    source: str = field(compare=False)

    @property
    def place(self) -> str:
        return f"line {self.statement.line} of cell {self.cell}"


class Program:
    """`lesson` is the notebook as handed out: it shows what a stub is, and lends lost imports."""

    def __init__(
        self, notebook: Notebook, answers: Collection[str], lesson: "Program | None" = None
    ) -> None:
        self._answers, self._lesson, self._last_cell = answers, lesson, len(notebook.cells)
        self._binders: defaultdict[str, list[Step]] = defaultdict(list)
        self._changers: defaultdict[str, list[Step]] = defaultdict(list)
        self.syntax_errors: dict[str, str] = {}
        """For each function whose `def` is in a cell that Python cannot read, the reason."""
        steps = []
        for number, cell in enumerate(notebook.cells, start=1):
            if not cell.is_code:
                continue
            parsed = parse_cell(cell.source)
            for position, statement in enumerate(parsed.statements):
                steps.append(Step(number, position, statement, cell.source))
                for name in statement.binds:
                    self._binders[name].append(steps[-1])
            for name in _DEF.findall(cell.source) if parsed.syntax_error else ():
                self.syntax_errors[name] = f"cell {number}, {parsed.syntax_error}"
        for step in steps:
            for name in self._changed_by(step.statement):
                self._changers[name].append(step)

    def mentions(self, name: str) -> bool:
        return bool(self.definitions(name)) or name in self.syntax_errors

    def attempts(self, name: str) -> bool:
        return any(not self._is_stub(name, step) for step in self.definitions(name))

    def definitions(self, name: str) -> list[Step]:
        """Where an answer may be defined. A result or an import that reuses its name is not."""
        binders = self._binders[name]
        own = [
            step
            for step in binders
            if (step.statement.kind == "def" and not self._is_stub(name, step))
            or (step.statement.kind == "assignment" and name not in step.statement.calls)
        ]
        if any(step.statement.kind == "def" for step in own):
            return own
        # An assignment may hold a mere number, so the stub or an import is still needed.
        return sorted({*own, *(s for s in binders if s.statement.kind in ("def", "import"))})

    def steps_for(
        self, answer: str, replaced: Collection[str] = (), *, at_end: bool = False
    ) -> tuple[tuple[Step, ...], list[str]]:
        """The steps that define `answer`, and those of the `replaced` answers that they call.

        Helpers are as they stand after the answer's own cell, or `at_end` of the notebook.
        """
        defs = [step.cell for step in self.definitions(answer) if step.statement.kind == "def"]
        cut = defs[-1] if defs and not at_end else self._last_cell
        steps: set[Step] = set()
        seen, waiting = {answer, "*"}, [answer, "*"]
        while waiting:
            name = waiting.pop()
            for step in () if name in replaced else self._providers(name, cut):
                steps.add(step)
                waiting += step.statement.uses - seen
                seen |= step.statement.uses
        return tuple(sorted(steps)), [name for name in replaced if name in seen]

    def _providers(self, name: str, cut: int) -> list[Step]:
        if name in self._answers:
            # A later `f = partial(f, gamma=2)` is a use of the answer, not a new one.
            return [
                step
                for step in self.definitions(name)
                if step.cell <= cut
                or not (step.statement.kind == "assignment" and name in step.statement.uses)
            ]
        binders, changers = self._binders[name], self._changers[name]
        if any(step.statement.kind == "import" for step in binders):
            # Keep `np.float = float`, but not every `plt.show()`.
            changers = [step for step in changers if step.statement.kind == "assignment"]
        if any(step.cell <= cut for step in binders) or hasattr(builtins, name) or name == "*":
            return [step for step in binders + changers if step.cell <= cut]
        if binders or self._lesson is None:
            return binders + changers
        return [
            Step(
                step.cell - self._lesson._last_cell - 1, step.position, step.statement, step.source
            )
            for step in self._lesson._binders[name]
            if step.statement.kind in ("def", "import")
        ]

    def _changed_by(self, statement: Statement) -> set[str]:
        changed = set(statement.changes)
        for name in statement.calls.difference(self._answers):
            for function in self._binders[name]:
                if function.statement.kind == "def":
                    changed |= function.statement.changes_when_called | statement.arguments
        return changed

    def _is_stub(self, name: str, step: Step) -> bool:
        stubs = self._lesson._binders[name] if self._lesson else ()
        return bool(step.statement.shape) and any(
            step.statement.shape == stub.statement.shape for stub in stubs
        )
