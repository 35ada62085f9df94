"""Cross-validation for SVMs: a search over C and gamma, and leave-one-out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from labsupport.estimator import SVM

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class GridSearchResult:
    """Validation accuracies, of shape (len(Cs), len(gammas), len(folds))."""

    scores: np.ndarray
    Cs: np.ndarray
    gammas: np.ndarray

    @property
    def mean_scores(self) -> np.ndarray:
        return self.scores.mean(axis=2)

    @property
    def best_C(self) -> float:
        return float(self.Cs[self.mean_scores.argmax() // len(self.gammas)])

    @property
    def best_gamma(self) -> float:
        return float(self.gammas[self.mean_scores.argmax() % len(self.gammas)])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from labsupport.plots.heatmap import plot_heatmap

        return plot_heatmap(
            self.mean_scores, self.Cs, self.gammas, (self.best_C, self.best_gamma), ax
        )


def grid_search(
    X: ArrayLike, y: ArrayLike, Cs: ArrayLike, gammas: ArrayLike, folds: Sequence[Any]
) -> GridSearchResult:
    """Cross-validate an RBF SVM at every pair of C and gamma."""
    X, y, Cs, gammas = np.asarray(X), np.asarray(y), np.asarray(Cs), np.asarray(gammas)
    folds = list(folds)
    scores = np.empty((len(Cs), len(gammas), len(folds)))
    for c, g, f in np.ndindex(scores.shape):
        train, validation = folds[f]
        model = SVM(C=Cs[c], gamma=gammas[g]).fit(X[train], y[train])
        scores[c, g, f] = model.score(X[validation], y[validation])
    return GridSearchResult(scores, Cs, gammas)


def leave_one_out(model: Any, X: ArrayLike, y: ArrayLike) -> np.ndarray:
    """One boolean per row: whether a model fitted on all the other rows predicts it right."""
    X, y = np.asarray(X), np.asarray(y)
    right = np.ones(len(y), dtype=bool)
    rows = clone(model).fit(X, y).support_ if isinstance(model, SVM) else range(len(y))
    for row in rows:
        rest = np.arange(len(y)) != row
        fitted = clone(model, safe=False).fit(X[rest], y[rest])
        right[row] = fitted.predict(X[[row]])[0] == y[row]
    return right
