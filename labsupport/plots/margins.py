"""Distances from points to a line."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from labsupport.plots.style import GREY


def perpendiculars(ax: Axes, w: ArrayLike, b: float, X: ArrayLike, *, colour: str = GREY) -> None:
    """Join each row of X to the nearest point of the line w.x + b = 0."""
    w, X = np.asarray(w, dtype=float), np.asarray(X, dtype=float).reshape(-1, 2)
    feet = X - np.outer((X @ w + b) / (w @ w), w)
    segments = list(np.stack([X, feet], axis=1))
    ax.add_collection(LineCollection(segments, colors=colour, linewidths=1.4), autolim=False)
