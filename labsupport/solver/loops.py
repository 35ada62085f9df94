"""The inner loops in NumPy. `compiled.py` has a faster twin of each."""

import numpy as np

from labsupport.solver.smo import LEAST_CURVATURE


def run_smo(
    K: np.ndarray,
    coef: np.ndarray,
    g: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    tol: float,
    max_steps: int,
) -> int:
    """Take SMO steps on coef = alpha y and g in place, and return how many."""
    diagonal = K.diagonal()
    for steps in range(max_steps):
        i = np.where(coef < upper, g, -np.inf).argmax()
        slope = np.where(coef > lower, np.maximum(g[i] - g, 0), 0)
        if slope.max() <= tol:
            return steps
        curvature = np.maximum(K[i, i] + diagonal - 2 * K[i], LEAST_CURVATURE)
        j = (slope**2 / curvature).argmax()
        room_i, room_j = upper[i] - coef[i], coef[j] - lower[j]
        step = min(slope[j] / curvature[j], room_i, room_j)
        coef[i] = upper[i] if step == room_i else coef[i] + step
        coef[j] = lower[j] if step == room_j else coef[j] - step
        g -= step * (K[i] - K[j])
    return max_steps
