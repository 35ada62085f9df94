"""A playground's fitted classifier, whoever's kernel and solver made it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from labsupport.explorers.playground.scene import Scene


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Its attributes are named as those of a fitted `SVM`. The classes are -1 and +1."""

    _scene: Scene
    _gram: Callable[[np.ndarray, np.ndarray], np.ndarray]
    _bias: float
    alpha_: np.ndarray
    duality_gap_: float
    margin_width_: float

    @property
    def support_(self) -> np.ndarray:
        return np.flatnonzero(self.alpha_)

    @property
    def support_vectors_(self) -> np.ndarray:
        return self._scene.X[self.support_]

    @property
    def dual_coef_(self) -> np.ndarray:
        return (self.alpha_ * self._scene.y)[None, self.support_]

    @property
    def coef_(self) -> np.ndarray:
        if self._scene.kernel != "linear":
            raise AttributeError("coef_ exists only while the playground's kernel is linear.")
        return self.dual_coef_ @ (self.support_vectors_ - self._scene.X.mean(axis=0))

    @property
    def intercept_(self) -> np.ndarray:
        if self._scene.kernel == "linear":  # it was fitted on centred points
            return self.decision_function([[0, 0]])
        return np.array([self._bias])

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        X = np.asarray(X, dtype=float)
        if X.ndim != 2 or X.shape[1] != 2:
            raise ValueError(f"X needs shape (n, 2), not {X.shape}. One point is [[x1, x2]].")
        if not self.alpha_.any():
            return np.full(len(X), self._bias)
        return self._gram(X, self.support_vectors_) @ self.dual_coef_[0] + self._bias

    def predict(self, X: ArrayLike) -> np.ndarray:
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def decision_grid(self, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
        """Decision values of shape (len(ys), len(xs))."""
        if self._scene.kernel != "rbf":
            grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
            return self.decision_function(grid).reshape(len(ys), len(xs))
        # The Gaussian is a product of one factor for each axis.
        across, up = (
            self._gram(np.reshape(ticks, (-1, 1)), self.support_vectors_[:, [axis]])
            for axis, ticks in enumerate((xs, ys))
        )
        return (up * self.dual_coef_) @ across.T + self._bias

    def __repr__(self) -> str:
        return f"Playground model: {len(self.support_)} support vectors of {len(self.alpha_)}"
