"""Refuse bad input, with a message that names the cause and the way out."""

from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike


def checked_problem(
    K: ArrayLike, y: ArrayLike, C: float, tol: float, max_iter: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """K and y as float64 arrays, once they and the settings make a valid dual problem."""
    check_settings(C, tol, max_iter)
    K, y = np.ascontiguousarray(K, dtype=float), np.asarray(y)
    if y.ndim != 1 or K.shape != (len(y), len(y)):
        raise ValueError(
            f"K must have shape (n, n) and y shape (n,), but they have {K.shape} and {y.shape}. "
            "K is the Gram matrix of the training points: for the linear kernel, X @ X.T."
        )
    labels = set(y.tolist())
    if labels != {-1, 1}:
        shown = ", ".join(sorted(map(repr, labels))[:6])
        raise ValueError(
            f"y must hold both -1 and +1 and nothing else, but it holds {shown or 'nothing'}. "
            "Convert two classes with np.where(y == one_class, 1, -1), or use SVM."
        )
    check_gram(K)
    return K, y.astype(float)


def check_settings(C: float, tol: float, max_iter: int | None) -> None:
    if not isinstance(C, Real) or not C > 0:
        raise ValueError(
            f"C must be a number above 0, but it is {C!r}. Try C=1, or C=np.inf for a hard margin."
        )
    if not isinstance(tol, Real) or not 0 < tol < 2:
        raise ValueError(f"tol must be above 0 and below 2, but it is {tol!r}. Try tol=1e-3.")
    if max_iter is not None and (not isinstance(max_iter, Integral) or max_iter < 1):
        raise ValueError(f"max_iter must be None or a whole number >= 1, but it is {max_iter!r}.")


def check_gram(K: np.ndarray) -> None:
    if not np.isfinite(K).all():
        raise ValueError(
            "The kernel overflowed or gave NaN. Standardize the features, "
            "or use a lower degree or a smaller gamma."
        )
    if np.abs(K - K.T).max() > 1e-6 * np.abs(K).max():
        raise ValueError("The Gram matrix is not symmetric: a kernel needs K(x, z) = K(z, x).")
