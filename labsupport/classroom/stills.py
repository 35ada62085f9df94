"""Store a widget as its picture.

A stored view outlives its model. JupyterLab would reopen it as "model not found", and pass over
the picture beside it.
"""

from typing import Any

_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def keep_still_pictures(notebook: dict[str, Any]) -> None:
    for cell in notebook.get("cells", ()):
        for output in cell.get("outputs", ()):
            data = output.get("data", {})
            if "image/png" in data or "text/html" in data:
                data.pop(_WIDGET_VIEW, None)
