import warnings

import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from labsupport import NoMarginError, data, grid_search
from labsupport.selection import grid
from labsupport.selection.processes import results_of


def test_a_search_shared_between_processes_scores_and_fails_as_a_plain_one(monkeypatch):
    moons = data.moons(60, noise=0.4)
    folds = list(StratifiedKFold(3).split(moons.X, moons.y))
    alone = grid_search(moons.X, moons.y, [0.1, 10], [0.1, 1, 30], folds)
    monkeypatch.setattr(grid, "WORTH_PROCESSES", 0)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    shared = grid_search(moons.X, moons.y, [0.1, 10], [0.1, 1, 30], folds)
    np.testing.assert_array_equal(shared.scores, alone.scores)
    with pytest.raises(NoMarginError):
        grid_search(np.zeros_like(moons.X), moons.y, [np.inf], [1], folds)


def test_a_workers_warning_reaches_the_caller():
    with pytest.warns(UserWarning, match="from a worker"):
        assert list(results_of(warnings.warn, [("from a worker",)], cores=2)) == [None]
