"""Estimated heights, in pixels, on a 1280 x 720 slide. A browser test checks that slides fit."""

import base64
import math
import re

from nbformat import NotebookNode

SCREEN = 690
FONT = 21
LINE = 22
FOLDED = 40

_CELL_FRAME = 26
_PROSE_LINE = 34
_CHARACTERS_ACROSS = 100
_HEADING = 75
_FORMULA = 90
_CONTROLS = 150  # an explorer's sliders and caption
_TALLEST_WIDGET = 525
_CARD_FRAME = 30
_QUIZ_REPLY = 110


def markdown(text: str) -> int:
    prose, formulas = re.subn(r"\$\$.*?\$\$", "", text, flags=re.DOTALL)
    lines = [line for line in prose.splitlines() if line.strip()]
    return formulas * _FORMULA + sum(
        _HEADING if line.startswith("#") else _wrapped(line) * _PROSE_LINE + 10 for line in lines
    )


def source(code: str) -> int:
    return _CELL_FRAME + LINE * len(code.splitlines())


def outputs(cell: NotebookNode) -> int:
    reply = _QUIZ_REPLY if "quiz(" in cell.source else 0
    is_widget = "plt.show()" not in cell.source
    return reply + sum(_output(output, is_widget) for output in cell.outputs)


def _output(output: NotebookNode, is_widget: bool) -> int:
    data = output.get("data", {})
    if "image/png" in data:
        header = base64.b64decode(data["image/png"][:32])
        width, height = int.from_bytes(header[16:20]), int.from_bytes(header[20:24])
        shown_width = output.metadata.get("image/png", {}).get("width", width)
        shown_height = height * shown_width // width
        return min(shown_height + _CONTROLS, _TALLEST_WIDGET) if is_widget else shown_height + 15
    if "text/html" in data:
        text = re.sub("<[^>]*>", "", re.sub("<br>|</div>|</tr>|</pre>", "\n", data["text/html"]))
        if "jp-sr-only" in data["text/html"]:
            return 10
        return _CARD_FRAME + _PROSE_LINE * _wrapped(text.strip())
    if "text/markdown" in data:
        return markdown(data["text/markdown"])
    return 10 + LINE * _wrapped(output.get("text") or data.get("text/plain", ""))


def _wrapped(text: str) -> int:
    return sum(math.ceil(len(line) / _CHARACTERS_ACROSS) or 1 for line in text.splitlines())
