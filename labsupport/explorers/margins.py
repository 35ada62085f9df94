"""Lesson 02: look for the widest margin by hand."""

import numpy as np
from matplotlib.axes import Axes

from labsupport import plots
from labsupport.explorers.explorer import Control, Explorer
from labsupport.plots.margins import perpendiculars


def turn_the_line(X: np.ndarray, y: np.ndarray) -> Explorer:
    """A line that turns about, and slides away from, the point midway between the classes."""
    X, y = np.asarray(X, dtype=float), np.asarray(y)
    distances = np.linalg.norm(X[y > 0, None] - X[None, y < 0], axis=2)
    positive, negative = np.unravel_index(distances.argmin(), distances.shape)
    pivot = (X[y > 0][positive] + X[y < 0][negative]) / 2

    def backdrop(ax: Axes) -> None:
        plots.points(ax, X, y, size=60)
        plots.legend(ax)

    def draw(ax: Axes, angle: int, shift: float) -> str:
        w = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        b = -w @ pivot - shift
        margins = y * (X @ w + b)
        least = margins.min()
        if least < 1e-9:
            plots.hyperplane(ax, w, b)
            plots.ring(ax, X[margins < 1e-9])
            return "No margin: the ringed points are on the line, or on its wrong side."
        nearest = X[margins < least + 1e-9]
        plots.hyperplane(ax, w / least, b / least, margins=True)
        perpendiculars(ax, w, b, nearest, colour=plots.INK)
        plots.ring(ax, nearest)
        return (
            f"The margin is {least:.2f}: the distance from the line to the nearest point (ringed)."
        )

    controls = {
        "angle": Control("Direction of w", range(-15, 106, 3), start=12, text="{}°"),
        "shift": Control("Shift along w", np.arange(-15, 16) / 10, start=0.3, text="{:+.1f}"),
    }
    alt = "Two classes of points, and a line with its empty band, which the sliders turn and shift."
    return Explorer(alt, backdrop, draw, controls)
