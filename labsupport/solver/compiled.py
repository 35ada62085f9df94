"""The inner loops of `loops.py`, compiled by Numba. Importing this file compiles or loads them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import float64, int64, njit, types, void
from numba.extending import register_jitable

from labsupport.solver import smo
from labsupport.solver.kernels import LOWEST_EXPONENT

MATRIX = types.Array(float64, 2, "C", readonly=True)
VECTOR = float64[::1]
LARGEST_INT = 2**63 - 1
LN2 = math.log(2)
# Adding this rounds a number to a whole k, and leaves 2^k's exponent in the lowest bits.
SHIFT = 1.5 * 2**52 + 1023
TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))

least_curvature = register_jitable(smo.least_curvature)


def compiled(signature: Any, **options: Any) -> Callable[[Callable], Callable]:
    def compile_function(function: Callable) -> Callable:
        settings = {"nogil": True, "error_model": "numpy", **options}
        try:
            return njit(signature, cache=True, **settings)(function)
        except Exception:  # nowhere to write the cache, or a damaged one
            return njit(signature, **settings)(function)

    return compile_function


@register_jitable
def argmax(bits: np.ndarray) -> int:
    """The first largest of some floats, given as int64. Integers are compared several at a time."""
    best = -LARGEST_INT
    for t in range(len(bits)):
        best = max(best, bits[t] if bits[t] >= 0 else bits[t] ^ LARGEST_INT)
    best = best if best >= 0 else best ^ LARGEST_INT
    for t in range(len(bits)):
        if bits[t] == best:
            return t
    return 0


@compiled(int64(MATRIX, VECTOR, VECTOR, VECTOR, VECTOR, VECTOR, float64, int64))
def run_smo(
    K: np.ndarray,
    diagonal: np.ndarray,
    coef: np.ndarray,
    g: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    tol: float,
    max_steps: int,
) -> int:
    # Loops without jumps run on several entries at once, so each only fills `merit`.
    n = len(g)
    merit = np.empty(n)
    bits = merit.view(np.int64)
    for steps in range(max_steps):
        for t in range(n):
            g_t = g[t]
            merit[t] = g_t if coef[t] < upper[t] else -np.inf
        i = argmax(bits)
        g_i, K_i, K_ii, floor, violators = g[i], K[i], diagonal[i], least_curvature(diagonal[i]), 0
        for t in range(n):
            slope = g_i - g[t] if (g_i > g[t]) & (coef[t] > lower[t]) else 0.0
            curvature = K_ii + diagonal[t] - 2 * K_i[t]
            merit[t] = slope * slope / (curvature if curvature > floor else floor)
            violators += slope > tol
        if violators == 0:
            return steps
        j = argmax(bits)
        room_i, room_j, K_j = upper[i] - coef[i], coef[j] - lower[j], K[j]
        step = min((g_i - g[j]) / max(K_ii + diagonal[j] - 2 * K_i[j], floor), room_i, room_j)
        coef[i] = upper[i] if step == room_i else coef[i] + step
        coef[j] = lower[j] if step == room_j else coef[j] - step
        for t in range(n):
            g[t] -= step * (K_i[t] - K_j[t])
    return max_steps


@compiled(void(float64[:, ::1], VECTOR, VECTOR), fastmath={"contract"})
def gaussian_from_products(products: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    # The library's exp takes one number at a time. Written out as exp(x) = 2^k exp(x - k ln 2),
    # with a Taylor series for the small remainder, it runs on several at once.
    for i in range(len(left)):
        row, left_i = products[i], left[i]
        for j in range(len(right)):
            x = row[j] - left_i - right[j]
            x = x if x > LOWEST_EXPONENT else LOWEST_EXPONENT
            x = x if x < 0 else 0.0
            shifted = x * (1 / LN2) + SHIFT
            remainder, series = x - (shifted - SHIFT) * LN2, TAYLOR[0]
            for coefficient in TAYLOR[1:]:
                series = series * remainder + coefficient
            two_to_the_k = np.int64(np.float64(shifted).view(np.int64) << 52).view(np.float64)
            row[j] = series * two_to_the_k
