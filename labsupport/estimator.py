"""`SVM`: the solver behind scikit-learn's estimator interface."""

from collections.abc import Callable
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from labsupport.solver import NoMarginError, kernels, solve_dual


class SVM(ClassifierMixin, BaseEstimator):
    """A support vector classifier. The parameters mean what they mean in scikit-learn's SVC."""

    def __init__(
        self,
        C: float = 1.0,
        kernel: str | Callable[[Any, Any], ArrayLike] = "rbf",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-3,
        max_iter: int | None = None,
        multiclass: str = "ovo",
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter
        self.multiclass = multiclass

    def fit(self, X: Any, y: Any) -> Self:
        if not callable(self.kernel) and self.kernel not in (
            "linear",
            "rbf",
            "poly",
            "precomputed",
        ):
            raise ValueError(
                f"Unknown kernel {self.kernel!r}. Use 'linear', 'rbf', 'poly', 'precomputed' "
                "or a function (X, Z) -> Gram matrix."
            )
        if callable(self.kernel):
            X, y = np.asarray(X), np.asarray(y)
        else:
            X, y = validate_data(self, X, y, dtype=np.float64)
            scale = 1 / (X.shape[1] * X.var()) if X.var() > 0 else 1.0
            self.gamma_ = {"scale": scale, "auto": 1 / X.shape[1]}.get(self.gamma, self.gamma)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        k = len(self.classes_)
        if k < 2:
            raise ValueError("y holds only one class; an SVM needs examples of at least two.")
        if k == 2:
            signs = [2.0 * codes - 1]
        elif self.multiclass == "ovr":
            signs = [2.0 * (codes == c) - 1 for c in range(k)]
        else:
            signs = [1.0 * (codes == a) - (codes == b) for a, b in combinations(range(k), 2)]
        self._centre = X.mean(axis=0) if self.kernel == "linear" else None
        K = X if self.kernel == "precomputed" else self._gram(X, X)
        coefs, solutions = np.zeros((len(signs), len(y))), []
        for coef, sign in zip(coefs, signs, strict=True):
            rows = np.flatnonzero(sign)
            block = K if len(rows) == len(y) else K[np.ix_(rows, rows)]
            try:
                solutions.append(
                    solve_dual(block, sign[rows], self.C, self.tol, max_iter=self.max_iter)
                )
            except NoMarginError as error:
                weights = np.zeros(len(y))
                weights[rows] = error.weights
                points = None
                if self.kernel != "precomputed" and X.dtype.kind == "f":
                    points = np.array([(weights * (sign == side)) @ X for side in (-1, 1)])
                raise NoMarginError(error.margin_bound, weights, points) from None
            coef[rows] = solutions[-1].alpha * sign[rows]
        self.support_ = np.flatnonzero(coefs.any(axis=0))
        self.support_vectors_ = X[self.support_]
        self.dual_coef_ = coefs[:, self.support_]
        self.intercept_ = self._bias = np.array([s.b for s in solutions])
        if self.kernel == "linear":
            self.coef_ = coefs @ (X - self._centre)
            self.intercept_ = self._bias - self.coef_ @ self._centre
        self.alpha_ = np.abs(coefs[0] if k == 2 else coefs)
        for name in ("dual_objective", "duality_gap", "n_iter"):
            values = [getattr(s, name) for s in solutions]
            setattr(self, name + "_", values[0] if k == 2 else np.array(values))
        self.converged_ = all(s.converged for s in solutions)
        return self

    def _gram(self, X: Any, Z: Any) -> np.ndarray:
        if callable(self.kernel):
            return np.asarray(self.kernel(X, Z), dtype=float)
        if self.kernel == "linear":
            return kernels.linear_kernel(X - self._centre, Z - self._centre)
        if self.kernel == "rbf":
            return kernels.gaussian_kernel(X, Z, self.gamma_)
        return kernels.polynomial_kernel(X, Z, self.degree, self.coef0, self.gamma_)

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if callable(self.kernel):
            X = np.asarray(X)
        else:
            X = validate_data(self, X, dtype=np.float64, reset=False)
        K = (
            X[:, self.support_]
            if self.kernel == "precomputed"
            else self._gram(X, self.support_vectors_)
        )
        scores, k = K @ self.dual_coef_.T + self._bias, len(self.classes_)
        if k == 2:
            return scores[:, 0]
        if self.multiclass == "ovr":
            return scores
        first, second = (np.eye(k)[side] for side in np.triu_indices(k, 1))
        votes, totals = (scores >= 0) @ first + (scores < 0) @ second, scores @ (first - second)
        return votes + totals / (3 * (np.abs(totals) + 1))

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[(scores >= 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]

    def decision_grid(self, xs: ArrayLike, ys: ArrayLike) -> np.ndarray:
        """Decision values of shape (len(ys), len(xs)), for two features and two classes."""
        first, second = np.meshgrid(xs, ys)
        points = np.column_stack([first.ravel(), second.ravel()])
        return self.decision_function(points).reshape(first.shape)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
