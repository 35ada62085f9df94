"""Move every free vector at once, where SMO would zigzag."""

import numpy as np


def newton_steps(
    K: np.ndarray, coef: np.ndarray, g: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> None:
    for _ in range(50):
        free = np.flatnonzero((lower < coef) & (coef < upper))
        if not 2 <= len(free) <= 500:
            return
        block = K[np.ix_(free, free)]
        ridge = 1e-13 * block.diagonal().max() + 1e-100
        system = np.ones((len(free) + 1, len(free) + 1))
        system[:-1, :-1], system[-1, -1] = block / ridge * 1e-13 + 1e-13 * np.eye(len(free)), 0
        direction = np.linalg.solve(system, np.append(g[free], 0))[:-1] * 1e-13 / ridge
        direction -= direction.mean()
        if not direction @ g[free] > 0:
            return
        bound = np.where(direction > 0, upper[free], lower[free])
        with np.errstate(divide="ignore", invalid="ignore"):
            room = np.where(direction != 0, (bound - coef[free]) / direction, np.inf)
        step = min(1.0, room.min())
        moved = np.where(room <= step * (1 + 1e-12), bound, coef[free] + step * direction)
        g -= (moved - coef[free]) @ K[free]
        coef[free] = moved
        if step == 1:
            return
