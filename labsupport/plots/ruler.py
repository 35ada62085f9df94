"""A few numbered points on graph paper, and the ruler constructions of lesson 06."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from labsupport.plots.plane import hyperplane, label_points, points
from labsupport.plots.style import GREEN, GREY, PURPLE

_LARGEST_GRID = 16
_CORNERS = ((1, 1), (-1, 1), (1, -1), (-1, -1))


def graph_paper(ax: Axes, X: ArrayLike) -> None:
    """A unit grid that has room for the rows of X."""
    X = np.asarray(X, dtype=float)
    low, high = X.min(axis=0) - 1, X.max(axis=0) + 1
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    ax.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
    if (high - low).max() > _LARGEST_GRID:
        return
    # Ticks are slow to lay out, so the grid is drawn apart from them, and they go in twos.
    xs, ys = (np.arange(np.ceil(low[k]), np.floor(high[k]) + 1) for k in (0, 1))
    ax.vlines(xs, low[1], high[1], color=GREY, alpha=0.25, linewidth=0.6, zorder=0)
    ax.hlines(ys, low[0], high[0], color=GREY, alpha=0.25, linewidth=0.6, zorder=0)
    ax.set(xticks=xs[xs % 2 == 0], yticks=ys[ys % 2 == 0])


def numbered_points(ax: Axes, X: ArrayLike, y: ArrayLike, rows: ArrayLike | None = None) -> None:
    """The given rows of X on graph paper, numbered from 1 as in the formulas."""
    X, y = np.asarray(X, dtype=float), np.asarray(y)
    rows = np.arange(len(y)) if rows is None else np.asarray(rows)
    graph_paper(ax, X)
    points(ax, X[rows], y[rows], size=60)
    write_numbers(ax, X, rows)


def write_numbers(ax: Axes, X: np.ndarray, rows: Iterable[int]) -> None:
    """Number these rows from 1, each at a corner that no neighbour on the grid crowds."""
    for row in rows:
        steps = np.delete(X, row, axis=0) - X[row]
        neighbours = steps[np.abs(steps).max(axis=1) <= 1]
        across, up = min(_CORNERS, key=lambda corner: (neighbours @ corner > 0).sum())
        label_points(ax, X[row], [str(row + 1)], offset=(7 * across, 6 if up > 0 else -14))


def join_the_pair(ax: Axes, X: ArrayLike, y: ArrayLike) -> None:
    """Of three points, join the two of one class, and carry the line on to the foot."""
    p, q, _, foot = _construction(X, y)
    ax.plot(*np.transpose([p, foot]), color=PURPLE, lw=1.4, ls=":", zorder=2.5)
    ax.plot(*np.transpose([p, q]), color=PURPLE, lw=2.2, zorder=2.5)


def drop_the_perpendicular(ax: Axes, X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Of three points, join the lone one to the line of the other two. Returns the foot."""
    p, q, lone, foot = _construction(X, y)
    _segment(ax, lone, foot)
    _right_angle(ax, foot, lone, max(p, q, key=lambda end: np.linalg.norm(end - foot)))
    ax.scatter(foot[0], foot[1], color=GREEN, s=22, zorder=3)
    return foot


def construction(ax: Axes, X: ArrayLike, y: ArrayLike) -> None:
    """The ruler's marks for two or three points: the segment that the boundary bisects."""
    X = np.asarray(X, dtype=float)
    if len(X) == 2:
        _segment(ax, *X)
    else:
        join_the_pair(ax, X, y)
        drop_the_perpendicular(ax, X, y)


def band(ax: Axes, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, float]:
    """The band that the ruler gives for two or three points, right or wrong. Returns (w, b)."""
    X, y = np.asarray(X, dtype=float), np.asarray(y)
    # The shortest w that puts every one of the points on its edge.
    w = np.linalg.lstsq(X[1:] - X[0], y[1:] - y[0])[0]
    b = float(y[0] - w @ X[0])
    hyperplane(ax, w, b, margins=True)
    return w, b


def _segment(ax: Axes, start: ArrayLike, end: ArrayLike) -> None:
    ax.plot(*np.transpose([start, end]), color=GREEN, lw=2.2, zorder=2)


def _right_angle(ax: Axes, corner: np.ndarray, one: np.ndarray, other: np.ndarray) -> None:
    """The small square at `corner`, between the directions toward two points."""
    side = 0.035 * np.ptp(ax.get_xlim())
    a, b = (side * (end - corner) / np.linalg.norm(end - corner) for end in (one, other))
    ax.plot(*np.transpose([corner + a, corner + a + b, corner + b]), color=GREEN, lw=1, zorder=2)


def _construction(X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, ...]:
    """The pair, the lone point, and the foot of its perpendicular."""
    X, y = np.asarray(X, dtype=float), np.asarray(y)
    if len(y) != 3 or abs(y.sum()) != 1:
        raise ValueError("The ruler needs three points: two of one class, and one of the other.")
    (p, q), (lone,) = X[y == y.sum()], X[y != y.sum()]
    return p, q, lone, p + (lone - p) @ (q - p) / ((q - p) @ (q - p)) * (q - p)
