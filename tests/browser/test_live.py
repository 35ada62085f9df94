"""The live edition in jupyterlab-slideshow, on a projector's 1280 x 720."""

import os
import re

import pytest
from playwright.sync_api import expect

from labsupport.classroom.live import release_live
from labsupport.course import lesson_files, notebooks_folder

SOLUTIONS = lesson_files(notebooks_folder() / "solutions")
# Each deck takes as long as its lesson, so all nine are presented only on request.
PRESENTED = SOLUTIONS if os.environ.get("LABSUPPORT_ALL_DECKS") else [SOLUTIONS[0], SOLUTIONS[3]]

CELLS = "window.jupyterapp.shell.currentWidget.content"
LOWEST_EDGE = """() => Math.max(...[...document.querySelectorAll(".jp-Cell.jp-deck-mod-onscreen")]
    .map(cell => cell.getBoundingClientRect().height)
    .map((_, i, all) => all.slice(0, i + 1).reduce((a, b) => a + b)))"""


def fill_every_prompt(notebook):
    notebook.page.evaluate(
        rf"""() => {CELLS}.widgets.slice(1).forEach(({{ model: {{ sharedModel }} }}) => {{
            const call = sharedModel.source.match(/fill\(\d+\)/);
            if (call) sharedModel.source = call[0];
        }})"""
    )
    notebook.run_all()


def slide_starts(notebook):
    return notebook.page.evaluate(
        f"""() => {CELLS}.widgets.flatMap(({{ model }}, index) =>
            model.getMetadata("slideshow").slide_type === "slide" ? [index] : [])"""
    )


def present(notebook):
    """Go through the deck as a presenter does, and yield each slide's first cell."""
    starts = slide_starts(notebook)
    notebook.page.evaluate(f"index => {{ {CELLS}.activeCellIndex = index }}", starts[0])
    notebook.command("deck:start")
    for index in starts:
        cell = notebook.page.locator(".jp-Notebook .jp-Cell").nth(index)
        while notebook.page.evaluate(f"{CELLS}.activeCellIndex") < index:
            notebook.command("deck:forward")
        expect(cell).to_be_visible()
        yield index, cell


@pytest.mark.parametrize("solution", PRESENTED, ids=lambda path: path.stem)
def test_every_slide_fits_once_its_prompts_are_filled(lab, solution):
    deck, _ = release_live(solution, lab.folder)
    with lab.open(deck.name) as notebook:
        fill_every_prompt(notebook)
        assert notebook.errors() == []
        too_tall = {}
        for index, cell in present(notebook):
            title = cell.inner_text()
            if folder := os.environ.get("LABSUPPORT_SLIDE_PICTURES"):
                notebook.page.screenshot(path=f"{folder}/{solution.stem[:2]}-{index:03}.png")
            if (edge := notebook.page.evaluate(LOWEST_EDGE)) > 720:
                too_tall[index, title[:40]] = edge
        notebook.command("deck:stop")
        assert too_tall == {}
        assert notebook.page.get_by_text("Waiting.", exact=True).count() == 0


def test_an_untouched_deck_runs_and_its_widgets_work_on_a_slide(lab):
    deck, _ = release_live(SOLUTIONS[0], lab.folder)
    with lab.open(deck.name) as notebook:
        notebook.run_all()
        assert notebook.errors() == []
        expect(notebook.cell("placeholder(1)")).not_to_contain_text("SVM(kernel")
        quiz = notebook.cell("quiz(")
        next(slide for slide in present(notebook) if quiz.is_visible())
        quiz.get_by_role("button", name="(b)", exact=True).click()
        expect(quiz).to_contain_text("Yes, (b).")
        notebook.command("deck:stop")


def test_each_teaching_plan_prints_on_one_page(lab, tmp_path):
    page = lab.browser.new_page()
    for solution in SOLUTIONS:
        page.goto(release_live(solution, tmp_path)[1].as_uri())
        for paper in ("A4", "Letter"):
            pages = re.findall(rb"/Type /Page\b", page.pdf(format=paper))
            assert len(pages) == 1, (solution.stem, paper)
    page.close()
