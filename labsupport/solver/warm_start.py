"""Start a problem from the solution of one that is nearly the same."""

import numpy as np

from labsupport.solver.gram import Gram
from labsupport.solver.state import State


def with_larger_C(solved: State, C: float) -> State:
    """Scale every alpha up with C, unless none was held back by the old C."""
    state = State.at_zero(solved.y, C)
    at_C = np.abs(solved.coef) == solved.C
    ratio = C / solved.C if at_C.any() and np.isfinite(C) else 1.0
    if ratio > 1 and np.count_nonzero(at_C) >= WARM * np.count_nonzero(solved.coef):
        state.coef = solved.coef / solved.C * C
        state.g = solved.y - ratio * (solved.y - solved.g)
    else:
        state.coef, state.g = solved.coef.copy(), solved.g.copy()
    return state


WARM = 0.5


def without_row(gram: Gram, solved: State, row: int) -> State:
    """Pin one alpha at zero. The row then has no say, but its g still tracks its score."""
    state = State.at_zero(solved.y, solved.C)
    state.lower[row] = state.upper[row] = 0
    coef = solved.coef.copy()
    coef[row] = 0
    state.coef = state.rebalanced(coef)
    state.g = solved.g - gram.times(state.coef - solved.coef)
    return state
