"""Generated points in the plane. The same seed gives the same points."""

import numpy as np

from labsupport.data.dataset import Dataset


def blobs(n: int = 40, noise: float = 0.5, seed: int = 0) -> Dataset:
    """Two round clouds, centred on (-1, -1) and (1, 1)."""
    y = alternating_labels(n)
    return _scattered(np.column_stack([y, y]), y, noise, np.random.default_rng(seed))


def rings(n: int = 120, noise: float = 0.15, seed: int = 0) -> Dataset:
    """Class -1 on a circle of radius 1, inside class +1 on a circle of radius 2."""
    rng, y = np.random.default_rng(seed), alternating_labels(n)
    angle, radius = rng.uniform(0, 2 * np.pi, n), np.where(y > 0, 2.0, 1.0)
    return _scattered(
        np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]), y, noise, rng
    )


def moons(n: int = 120, noise: float = 0.2, seed: int = 0) -> Dataset:
    """Two half circles that hook into each other."""
    rng, y = np.random.default_rng(seed), alternating_labels(n)
    angle = rng.uniform(0, np.pi, n)
    arc = np.column_stack([np.cos(angle) - 0.5, np.sin(angle) - 0.25])
    return _scattered(-y[:, None] * arc, y, noise, rng)


def xor(n: int = 80, noise: float = 0.35, seed: int = 0) -> Dataset:
    """Four clouds at (±1, ±1). The label is the product of the two signs."""
    y = alternating_labels(n)
    side = np.where(np.arange(n) % 4 < 2, 1, -1)
    return _scattered(np.column_stack([side, side * y]), y, noise, np.random.default_rng(seed))


def alternating_labels(n: int) -> np.ndarray:
    return np.where(np.arange(n) % 2, 1, -1)


def _scattered(X: np.ndarray, y: np.ndarray, noise: float, rng: np.random.Generator) -> Dataset:
    return Dataset(X + rng.normal(0, noise, X.shape), y)
