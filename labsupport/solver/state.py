"""What the solver carries from one step to the next.

It works with coef = alpha y. The box 0 <= alpha <= C becomes lower <= coef <= upper and the
balance becomes sum(coef) = 0, so that no step has to look at a label.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Settings:
    """How closely to solve, and with what budget. `polish` goes on past tol where that is cheap."""

    tol: float = 1e-3
    max_iter: int | None = None
    use_numba: bool | None = None
    polish: bool = True

    def budget(self, n: int) -> int:
        return self.max_iter or 1_000_000 + 200 * n


@dataclass
class State:
    """A feasible coef, with g = y - K coef and the number of steps that it took to get there."""

    y: np.ndarray
    C: float
    lower: np.ndarray
    upper: np.ndarray
    coef: np.ndarray
    g: np.ndarray
    steps: int = 0

    @classmethod
    def at_zero(cls, y: np.ndarray, C: float) -> Self:
        C = float(C)
        return cls(y, C, np.minimum(C * y, 0), np.maximum(C * y, 0), np.zeros(len(y)), y.copy())

    @property
    def up(self) -> np.ndarray:
        return self.coef < self.upper

    @property
    def low(self) -> np.ndarray:
        return self.coef > self.lower

    @property
    def free(self) -> np.ndarray:
        return self.up & self.low

    def copy(self) -> Self:
        coef, g = self.coef.copy(), self.g.copy()
        return type(self)(self.y, self.C, self.lower, self.upper, coef, g, self.steps)

    def subset(self, rows: np.ndarray) -> Self:
        """The problem of moving only these rows. The others still act on them through g."""
        lower, upper, coef, g = self.lower[rows], self.upper[rows], self.coef[rows], self.g[rows]
        return type(self)(self.y[rows], self.C, lower, upper, coef, g, self.steps)

    def violation(self, shift: np.ndarray | float = 0.0) -> float:
        """The largest g in UP minus the smallest in LOW, after moving each outwards by `shift`."""
        highest = (self.g + shift)[self.up].max(initial=-np.inf)
        lowest = (self.g - shift)[self.low].min(initial=np.inf)
        return max(float(highest - lowest), 0.0)

    def rounding(self, diagonal: np.ndarray) -> np.ndarray:
        """How far rounding may have moved each g, given that |K_ij| <= sqrt(K_ii K_jj)."""
        lengths = np.sqrt(np.abs(diagonal))
        return EPSILON * (lengths * (lengths @ np.abs(self.coef)) + np.abs(self.g))

    def settled(self, tol: float, diagonal: np.ndarray) -> bool:
        """Whether the violation is within tol, or so lost in rounding that no step can help."""
        return self.violation() <= tol or self.violation(-2 * self.rounding(diagonal)) == 0

    def bias(self) -> float:
        """Every free vector has g = b. With none free, b is the middle of its optimal interval."""
        free = self.free
        if free.any():
            return float(self.g @ free / np.count_nonzero(free))
        return float(self.g[self.up].max() + self.g[self.low].min()) / 2

    def rebalanced(self, coef: np.ndarray) -> np.ndarray:
        """Make sum(coef) zero: by moving free vectors if they can, else by shrinking a class."""
        excess, alpha = coef.sum(), np.abs(coef)
        heavier = coef * np.sign(excess) > 0
        room = np.where(heavier, alpha * (alpha < self.C), np.minimum(self.C - alpha, alpha))
        if room.sum() < abs(excess):
            if abs(excess) <= 8 * EPSILON * alpha.sum():
                return coef
            room = alpha * heavier
        return coef - room * max(-1, min(excess / room.sum(), 1)) if excess else coef
