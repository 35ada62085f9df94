"""Notice when a hard margin is too narrow to exist."""

import numpy as np

NARROWEST_MARGIN = 1e-6  # as a share of the data's radius in feature space


class NoMarginError(ValueError):
    """C is infinite, and the classes' convex hulls touch or very nearly do.

    `margin_bound` is a proven upper limit on the margin 1 / |w|. `weights` has one entry per
    training row and sums to 1 within each class. `nearest_points` holds the two weighted means of
    the rows of X, negative class first; it is None when the solver saw only a Gram matrix.
    """

    def __init__(
        self, margin_bound: float, weights: np.ndarray, nearest_points: np.ndarray | None = None
    ) -> None:
        super().__init__(margin_bound, weights, nearest_points)
        self.margin_bound = margin_bound
        self.weights = weights
        self.nearest_points = nearest_points

    def __str__(self) -> str:
        return (
            f"These classes have no margin wider than {self.margin_bound:.0e}, so a hard margin "
            "(C=inf) cannot be fitted. Use a finite C, such as C=1, or standardize the features "
            "if their sizes differ greatly."
        )


def check_margin(K: np.ndarray, coef: np.ndarray) -> None:
    """Any balanced alpha proves that the margin is at most |w| / sum(alpha)."""
    total = np.abs(coef).sum()
    share = coef / total
    radius = np.sqrt(max((K.diagonal() - 2 * K.mean(axis=1)).max() + K.mean(), 0))
    if np.sqrt(max(share @ K @ share, 0)) <= NARROWEST_MARGIN * radius:
        raise NoMarginError(float(NARROWEST_MARGIN * radius), 2 * np.abs(share))
