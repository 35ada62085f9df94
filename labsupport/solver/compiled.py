"""The inner loops of `loops.py`, compiled by Numba."""

import numpy as np
from numba import njit, types

from labsupport.solver.smo import LEAST_CURVATURE

_MATRIX = types.Array(types.float64, 2, "C", readonly=True)
_VECTOR = types.float64[::1]


@njit(types.int64(_MATRIX, *[_VECTOR] * 4, types.float64, types.int64), cache=True, nogil=True)
def run_smo(
    K: np.ndarray,
    coef: np.ndarray,
    g: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    tol: float,
    max_steps: int,
) -> int:
    n = len(g)
    for steps in range(max_steps):
        i, highest, lowest = 0, -np.inf, np.inf
        for t in range(n):
            if coef[t] < upper[t] and g[t] > highest:
                i, highest = t, g[t]
            if coef[t] > lower[t] and g[t] < lowest:
                lowest = g[t]
        if highest - lowest <= tol:
            return steps
        j, best_gain, step = 0, -1.0, 0.0
        for t in range(n):
            slope = highest - g[t]
            if coef[t] > lower[t] and slope > 0:
                curvature = max(K[i, i] + K[t, t] - 2 * K[i, t], LEAST_CURVATURE)
                if slope * slope / curvature > best_gain:
                    j, best_gain, step = t, slope * slope / curvature, slope / curvature
        room_i, room_j = upper[i] - coef[i], coef[j] - lower[j]
        step = min(step, room_i, room_j)
        coef[i] = upper[i] if step == room_i else coef[i] + step
        coef[j] = lower[j] if step == room_j else coef[j] - step
        for t in range(n):
            g[t] -= step * (K[i, t] - K[j, t])
    return max_steps
