"""Points to drag about, and an SVM that follows them.

The page edits a `Scene` and sends it whole. `fitting` solves it, `shapes` turns the result into
lines, and `widget` sends those back.
"""

from labsupport.explorers.playground.widget import Playground, playground

__all__ = ["Playground", "playground"]
