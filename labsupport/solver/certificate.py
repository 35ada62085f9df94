"""The evidence that an alpha is optimal, and the warning when there is none."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from labsupport.solver.state import Settings, State

# A tol finer than rounding allows is met as closely as it can be, provided that is this close.
CLOSE_ENOUGH = 1e-7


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


def certify(state: State, diagonal: np.ndarray, settings: Settings) -> DualSolution:
    alpha, b, violation = np.abs(state.coef), state.bias(), state.violation()
    squared_norm = float(state.coef @ (state.y - state.g))
    dual = float(alpha.sum() - squared_norm / 2)
    primal = primal_objective(squared_norm, state.y * (state.g - b), state.C)
    reached = violation <= settings.tol or (
        violation <= CLOSE_ENOUGH and state.settled(settings.tol, diagonal)
    )
    # A small violation proves nothing if rounding could be hiding a large one.
    converged = reached and state.violation(state.rounding(diagonal)) <= 2 * max(settings.tol, 1e-3)
    gap = max(primal - dual, 0.0)
    return DualSolution(alpha, b, dual, primal, gap, violation, state.steps, converged)


def primal_objective(squared_norm: float, shortfall: np.ndarray, C: float) -> float:
    """The objective, given |w|^2 and 1 minus each functional margin."""
    slack = np.maximum(shortfall, 0)
    paying = squared_norm / 2 + C * float(slack.sum()) if slack.any() else squared_norm / 2
    # At a huge C even a rounding error's slack is dear. Scaling w and b up a little removes it.
    scaling = squared_norm / 2 / (1 - slack.max()) ** 2 if slack.max() < 0.5 else np.inf
    return float(min(paying, scaling))


def warn_unless_converged(
    solutions: Iterable[DualSolution], settings: Settings, stacklevel: int
) -> None:
    for solution in solutions:
        if solution.converged:
            continue
        if solution.n_iter >= settings.budget(len(solution.alpha)):
            cause = (
                f"it used all of its {solution.n_iter} steps with a KKT violation of "
                f"{solution.violation:.2g} left. Raise max_iter, standardize the features"
            )
        else:
            cause = (
                "C times the kernel's values is so large that rounding hides the answer. "
                "Standardize the features"
            )
        message = f"The solver did not converge: {cause} or lower C."
        warnings.warn(message, NotConvergedWarning, stacklevel=stacklevel + 1)
        return
