"""The live edition: slides and a teaching plan, both made from a lesson's solution notebook."""

from pathlib import Path

import nbformat

from labsupport.classroom.files import read_notebook, write_new
from labsupport.classroom.live.deck import make_deck
from labsupport.classroom.live.plan import teaching_plan


def release_live(solution_file: Path, folder: Path) -> list[Path]:
    """Write the slides and the plan into `folder`, and return their paths."""
    solution = read_notebook(solution_file)
    deck = make_deck(solution)
    texts = {
        folder / f"{solution_file.stem}_live.ipynb": nbformat.writes(deck.notebook),
        folder / f"{solution_file.stem}_plan.html": teaching_plan(solution, deck.prompts),
    }
    write_new({path: text.encode() for path, text in texts.items()})
    return list(texts)
