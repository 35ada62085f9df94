"""Fill in a live edition's prompts, when there is no time to type them."""

from collections.abc import Mapping
from typing import Any


class Prompts:
    """The code of the cells that are meant to be typed, under their numbers."""

    def __init__(self, code: Mapping[int, str]) -> None:
        self._code = code

    def fill(self, number: int) -> None:
        """Put the code in place of the current cell's, and run it."""
        shell, code = _shell(), self._look_up(number)
        shell.set_next_input(code, replace=True)
        shell.run_cell(code)

    def placeholder(self, number: int) -> None:
        """Run the code unseen, so that later slides work whether or not it gets typed."""
        from IPython.utils.capture import capture_output

        shell, code = _shell(), self._look_up(number)
        with capture_output():
            shell.run_cell(code, silent=True)
            # Figures that are still open would appear when this cell ends.
            shell.events.trigger("post_execute")

    def _look_up(self, number: int) -> str:
        if number not in self._code:
            raise LookupError(f"The prompts of this lesson are numbered 1 to {len(self._code)}.")
        return self._code[number]


def _shell() -> Any:
    from IPython import get_ipython

    if (shell := get_ipython()) is None:
        raise RuntimeError("Prompts can be filled in only in a notebook. Open it in JupyterLab.")
    return shell
