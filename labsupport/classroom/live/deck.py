"""Cut a lesson down to key lines, figures and prompts, and share them out over slides."""

import copy
import textwrap
from dataclasses import dataclass

from nbformat import NotebookNode, v4

from labsupport.classroom.editions import (
    FORMAT_VERSION,
    KERNELSPEC,
    SECTION_HEADING,
    SOLUTION_REGION,
    without_markers,
)
from labsupport.classroom.live import heights


@dataclass(frozen=True)
class Prompt:
    number: int
    section: str
    task: str
    code: str


@dataclass(frozen=True)
class Deck:
    notebook: NotebookNode
    prompts: list[Prompt]


def make_deck(solution: NotebookNode) -> Deck:
    slides = _Slides()
    prompts: list[Prompt] = []
    has_key_lines = any("slides" in notes_of(cell) for cell in solution.cells)
    for cell in solution.cells:
        notes = notes_of(cell)
        if cell.cell_type == "markdown":
            # An instructor's own notebook may mark no key lines. Its prose then stands in.
            is_answer = cell.metadata.get("nbgrader", {}).get("solution")
            for text in notes.get("slides", [] if has_key_lines or is_answer else [cell.source]):
                slides.start(text)
        elif cell.cell_type != "code":
            continue
        elif notes.get("live") == "skip":
            slides.add_unseen(v4.new_code_cell(cell.source))
        elif "prompt" in notes or SOLUTION_REGION.search(cell.source):
            prompts.append(_prompt(cell, len(prompts) + 1))
            typed = heights.source(prompts[-1].code) + heights.outputs(cell)
            slides.add(v4.new_code_cell(_to_be_typed(cell, prompts[-1])), typed + heights.LINE)
        else:
            slides.add(*_to_be_shown(cell))
    notebook = v4.new_notebook(cells=[_set_up(prompts), *slides.cells])
    notebook.metadata.kernelspec = KERNELSPEC
    notebook.metadata.labsupport = {"version": FORMAT_VERSION, "edition": "live"}
    # jupyterlab-slideshow brings this extension along. Its default text is small for a room.
    large_text = {"& .jp-MarkdownOutput": {"font-size": f"{heights.FONT}px"}}
    notebook.metadata["@deathbeds/jupyterlab-fonts"] = {"styles": {":root": large_text}}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"live-{number}"
    return Deck(notebook, prompts)


def notes_of(cell: NotebookNode) -> NotebookNode:
    return cell.metadata.get("labsupport", NotebookNode())


class _Slides:
    """Cells in order. One that would run off the screen starts a new slide, under the heading."""

    def __init__(self) -> None:
        self.cells: list[NotebookNode] = []
        self._heading = ""
        self._room = 0

    def start(self, text: str) -> None:
        if headings := SECTION_HEADING.findall(text):
            self._heading = headings[-1]
        else:
            text = f"### {self._heading}\n{text}".strip()
        self._append(v4.new_markdown_cell(text), "slide")
        self._room = heights.SCREEN - heights.markdown(text)

    def add(self, cell: NotebookNode, height: int) -> None:
        if height > self._room:
            self.start("")
        self._append(cell, "")
        self._room -= height

    def add_unseen(self, cell: NotebookNode) -> None:
        self._append(cell, "skip")

    def _append(self, cell: NotebookNode, slide_type: str) -> None:
        cell.metadata.slideshow = {"slide_type": slide_type}
        self.cells.append(cell)


def _prompt(cell: NotebookNode, number: int) -> Prompt:
    notes = notes_of(cell)
    code = without_markers(cell.source)
    name = cell.metadata.get("nbgrader", {}).get("grade_id")
    task = notes.get("prompt") or (f"Exercise `{name}`." if name else "The exercise.")
    return Prompt(number, notes.get("section", ""), task, code)


def _to_be_typed(cell: NotebookNode, prompt: Prompt) -> str:
    if SOLUTION_REGION.search(cell.source):
        stub = SOLUTION_REGION.sub(r"\1raise NotImplementedError()", cell.source)
        return f"{stub}\n\n# fill({prompt.number})"
    task = textwrap.fill(prompt.task, 80, initial_indent="# ", subsequent_indent="# ")
    return f"{task}\nplaceholder({prompt.number})  # type over this, or run fill({prompt.number})"


def _to_be_shown(cell: NotebookNode) -> tuple[NotebookNode, int]:
    """The cell and its height. Code is folded away if it only draws, or is too long to read."""
    shown = v4.new_code_cell(cell.source)
    draws = any("image/png" in output.get("data", {}) for output in cell.outputs)
    if draws and "ready(" not in cell.source:
        shown.outputs = copy.deepcopy(cell.outputs)  # there is a picture even if the kernel fails
    height = heights.source(cell.source) + heights.outputs(cell)
    if draws or "quiz(" in cell.source or height > heights.SCREEN - heights.markdown("### ..."):
        shown.metadata.jupyter = {"source_hidden": True}
        height = heights.FOLDED + heights.outputs(cell)
    return shown, height


def _set_up(prompts: list[Prompt]) -> NotebookNode:
    entries = "".join(f"    {prompt.number}: {prompt.code!r},\n" for prompt in prompts)
    return v4.new_code_cell(
        "# The code behind the prompts. Before the class: Run All Cells, then start the deck.\n"
        "from labsupport.prompts import Prompts\n\n"
        f"_prompts = Prompts({{\n{entries}}})\n"
        "fill, placeholder = _prompts.fill, _prompts.placeholder",
        metadata={"slideshow": {"slide_type": "skip"}, "jupyter": {"source_hidden": True}},
    )
