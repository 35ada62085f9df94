"""A lesson's teaching plan, as a web page that prints on one sheet."""

import html
from collections.abc import Iterable

from nbformat import NotebookNode

from labsupport.checks.cards import text_as_html
from labsupport.classroom.live.deck import Prompt, notes_of

_STYLE = """
@page { margin: 10mm; }
body { font: 8.5pt/1.25 sans-serif; max-width: 190mm; margin: 0 auto; }
h1 { font-size: 14pt; margin: 4pt 0; }
table { border-collapse: collapse; width: 100%; }
th, td { border-top: 1px solid #999; padding: 3pt 5pt 1pt 0; }
th, td { text-align: left; vertical-align: top; }
p { margin: 0 0 3pt; }
"""
_COLUMNS = ("Minutes", "Section", "Type", "Ask", "Usual confusions")


def teaching_plan(solution: NotebookNode, prompts: list[Prompt]) -> str:
    sections = list(dict.fromkeys(notes_of(cell).get("section", "") for cell in solution.cells))
    entries = list(solution.metadata.get("labsupport", {}).get("plan", ()))
    rows, clock = [], 0
    for section in sections:
        here = [entry for entry in entries if entry["section"] == section]
        typed = [f"{p.number}. {p.task}" for p in prompts if p.section == section]
        if not (here or typed):
            continue
        start, clock = clock, clock + sum(entry["minutes"] for entry in here)
        cells = (
            [f"{start}–{clock}" if clock > start else ""],
            [section],
            typed,
            [text for entry in here for text in entry["ask"]],
            [text for entry in here for text in entry["confusion"]],
        )
        rows.append(f"<tr>{''.join(map(_cell, cells))}</tr>")
    title = html.escape(f"Teaching plan: {sections[0]}" if sections[0] else "Teaching plan")
    header = "".join(f"<th>{column}</th>" for column in _COLUMNS)
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f"<style>{_STYLE}</style><h1>{title}</h1>"
        "<p><b>Before the class:</b> open the live notebook, choose Run All Cells, click the "
        "title and start the deck. <b>Short of time:</b> <code>fill(3)</code> types prompt 3.</p>"
        f"<table><tr>{header}</tr>\n{chr(10).join(rows)}</table></html>\n"
    )


def _cell(paragraphs: Iterable[str]) -> str:
    return f"<td>{''.join(f'<p>{text_as_html(text)}</p>' for text in paragraphs)}</td>"
