"""The bias, and the evidence that an alpha is optimal."""

from dataclasses import dataclass

import numpy as np


class NotConvergedWarning(UserWarning):
    """The solver could not show that its answer is optimal."""


@dataclass(frozen=True)
class DualSolution:
    """An answer with its certificate: the optimum lies between the two objectives."""

    alpha: np.ndarray
    b: float
    dual_objective: float
    primal_objective: float
    duality_gap: float
    violation: float
    n_iter: int
    converged: bool


def kkt_violation(coef: np.ndarray, g: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> float:
    return max(0.0, float(g[coef < upper].max() - g[coef > lower].min()))


def certify(
    coef: np.ndarray, g: np.ndarray, y: np.ndarray, C: float, tol: float, n_iter: int
) -> DualSolution:
    alpha = np.abs(coef)
    up, low = np.where(y > 0, alpha < C, alpha > 0), np.where(y > 0, alpha > 0, alpha < C)
    highest, lowest, free = g[up].max(), g[low].min(), up & low
    b = float(g[free].mean() if free.any() else (highest + lowest) / 2)
    squared_norm = float(coef @ (y - g))
    slack = np.maximum(y * (g - b), 0)
    if np.isfinite(C):
        primal = squared_norm / 2 + C * slack.sum()
    else:
        primal = squared_norm / 2 / (1 - slack.max()) ** 2 if slack.max() < 1 else np.inf
    dual = float(alpha.sum() - squared_norm / 2)
    violation = max(0.0, float(highest - lowest))
    gap = max(0.0, float(primal - dual))
    return DualSolution(alpha, b, dual, float(primal), gap, violation, n_iter, violation <= tol)
