"""Solve the dual problem for a Gram matrix that fits in memory."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from labsupport.solver.backend import choose_loops
from labsupport.solver.certificate import DualSolution, NotConvergedWarning, certify, kkt_violation
from labsupport.solver.hard_margin import check_margin
from labsupport.solver.newton import newton_steps
from labsupport.solver.validation import checked_problem


def solve_dual(
    K: ArrayLike,
    y: ArrayLike,
    C: float = 1.0,
    tol: float = 1e-3,
    *,
    max_iter: int | None = None,
    use_numba: bool | None = None,
) -> DualSolution:
    """Maximize the SVM dual for the Gram matrix K and labels y of -1 and +1."""
    K, y = checked_problem(K, y, C, tol, max_iter)
    loops = choose_loops(use_numba)
    lower, upper = np.where(y > 0, 0.0, -C), np.where(y > 0, float(C), 0.0)
    coef, g, n_iter, budget = np.zeros(len(y)), y.copy(), 0, max_iter or 1_000_000
    while n_iter < budget and kkt_violation(coef, g, lower, upper) > tol:
        burst = min(2 * len(y) + 20, budget - n_iter)
        n_iter += loops.run_smo(K, coef, g, lower, upper, tol, burst)
        if n_iter < budget:
            newton_steps(K, coef, g, lower, upper)
        if np.isinf(C):
            check_margin(K, coef)
        g = y - K @ coef
    solution = certify(coef, g, y, C, tol, n_iter)
    if not solution.converged:
        message = f"The solver stopped after {n_iter} steps. Standardize the features or lower C."
        warnings.warn(message, NotConvergedWarning, stacklevel=2)
    return solution
