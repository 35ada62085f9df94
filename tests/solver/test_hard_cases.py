"""Small hard problems whose answers were worked out in exact rational arithmetic."""

import numpy as np
import pytest

from labsupport import SVM

pytestmark = pytest.mark.filterwarnings("error")

# name: (X, y, parameters, decision values, dual objective)
CASES = {
    "polynomial kernel on features of very different size": (
        [[1, 50000], [3, 50000]],
        [-1, 1],
        {"kernel": "poly", "C": 1, "degree": 2, "gamma": 1, "coef0": 0},
        [-1.0, 1.0],
        9.999999968e-11,
    ),
    "large unscaled values": (
        [[0], [10000], [20000], [30000]],
        [-1, 1, -1, 1],
        {"kernel": "linear", "C": 100},
        [-1.0, -0.333333333, 0.333333333, 1.0],
        266.6666667,
    ),
    "data far from the origin": (
        [[1000000], [1000001], [1000003], [1000004]],
        [-1, -1, 1, 1],
        {"kernel": "linear", "C": 10},
        [-2.0, -1.0, 1.0, 2.0],
        0.5,
    ),
    "hard margin": (
        [[0, 0], [2, 0], [3, 1]],
        [-1, 1, 1],
        {"kernel": "linear", "C": np.inf},
        [-1.0, 1.0, 2.0],
        0.5,
    ),
    "positive class listed first": (
        [[2], [0]],
        [1, -1],
        {"kernel": "linear", "C": 10},
        [1.0, -1.0],
        0.5,
    ),
    "no free support vector: b is the middle of its interval": (
        [[0], [1], [3], [7]],
        [-1, -1, 1, 1],
        {"kernel": "linear", "C": 0.01},
        [-0.315, -0.225, -0.045, 0.315],
        0.03595,
    ),
    "small C on separable data": (
        [[0, 0], [0, 2], [2, 0], [2, 2]],
        [-1, -1, -1, 1],
        {"kernel": "linear", "C": 0.1},
        [-1.2, -1.0, -1.0, -0.8],
        0.19,
    ),
    "one point with both labels": (
        [[1], [1]],
        [1, -1],
        {"kernel": "linear", "C": 5},
        [0.0, 0.0],
        10.0,
    ),
    "on the margin with alpha zero": (
        [[0, 0], [0, 2], [3, 2]],
        [-1, 1, 1],
        {"kernel": "linear", "C": np.inf},
        [-1.0, 1.0, 1.0],
        0.5,
    ),
    "several optimal alpha vectors": (
        [[0, 1], [4, 2], [0, -1], [4, 0]],
        [1, 1, -1, -1],
        {"kernel": "linear", "C": np.inf},
        [1.0, 1.0, -1.0, -1.0],
        0.53125,
    ),
    "very narrow margin": (
        [[0, 0], [1, 0], [0, 0.001], [1, 0.001], [0.5, 1]],
        [-1, -1, 1, 1, 1],
        {"kernel": "linear", "C": np.inf},
        [-1.0, -1.0, 1.0, 1.0, 1999.0],
        2000000.0,
    ),
}


@pytest.fixture(autouse=True, params=["0", "1"], ids=["numpy", "numba"])
def each_path(request, monkeypatch):
    monkeypatch.setenv("LABSUPPORT_NUMBA", request.param)


def scores(X, y, **parameters):
    model = SVM(**parameters).fit(X, y)
    assert model.converged_
    return model.decision_function(X)


@pytest.mark.parametrize("name", CASES)
def test_exact_answer_at_default_settings(name):
    X, y, parameters, decision, objective = CASES[name]
    model = SVM(**parameters).fit(X, y)
    assert model.decision_function(X) == pytest.approx(decision, abs=1e-4)
    assert model.dual_objective_ == pytest.approx(objective, rel=1e-6, abs=0)
    assert model.duality_gap_ <= 1e-4 * objective


@pytest.mark.parametrize("scale", [1e-100, 1e-8, 1e8, 1e100])
@pytest.mark.parametrize("name", [name for name in CASES if CASES[name][2]["kernel"] == "linear"])
def test_changing_units_with_C_changes_nothing(name, scale):
    X, y, parameters, decision, _ = CASES[name]
    found = scores(np.array(X) * scale, y, kernel="linear", C=parameters["C"] / scale**2)
    assert found == pytest.approx(decision, abs=1e-3)


@pytest.mark.parametrize("scale", [1e2, 1e6, 1e9, 1e12])
def test_overlapping_classes_with_huge_values(scale):
    X, y = np.arange(4)[:, None] * scale, [-1, 1, -1, 1]
    assert scores(X, y, kernel="linear", C=100) == pytest.approx([-1, -1 / 3, 1 / 3, 1], abs=1e-4)


@pytest.mark.parametrize("scale", [1, 1e5, 1e10])
def test_the_shortest_w_wins_when_the_hinge_loss_is_flat(scale):
    # The clash at 0 costs 2 for any b in [-1, 1], so only |w| decides.
    X, y = np.array([[-2], [0], [0], [2], [6]]) * scale, [-1, -1, 1, 1, 1]
    assert scores(X, y, kernel="linear", C=100) == pytest.approx([-1, 0, 0, 1, 3], abs=1e-3)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("offset", [1e6, 1e12])
def test_an_offset_changes_nothing(kernel, offset):
    rng = np.random.default_rng(0)
    X, y = rng.integers(-9, 9, (40, 3)), rng.choice([-1, 1], 40)
    near, far = (scores(X + shift, y, kernel=kernel, gamma=0.05) for shift in (0, offset))
    assert far == pytest.approx(near, abs=1e-6)


@pytest.mark.parametrize("size", [5e4, 1e9])
@pytest.mark.parametrize("degree", [2, 3])
def test_polynomial_sees_a_small_feature_beside_a_huge_one(size, degree):
    X = [[1, size], [2, size], [3, size]]
    model = SVM(kernel="poly", degree=degree, gamma=1).fit([X[0], X[2]], [-1, 1])
    assert model.decision_function(X) == pytest.approx([-1, 0, 1], abs=1e-4)


@pytest.mark.parametrize("degree", [5, 15, 40])
def test_high_degree(degree):
    x = np.array([1.0, 2.0, 3.0, 4.0])
    lifted = x**degree  # the kernel's only feature; the middle two points hold the margin
    expected = 2 * (lifted - lifted[1]) / (lifted[2] - lifted[1]) - 1
    found = scores(x[:, None], [-1, -1, 1, 1], kernel="poly", degree=degree, gamma=1)
    assert found == pytest.approx(expected, rel=1e-5)


def test_gaussian_resolves_neighbours_in_clusters_far_apart():
    X, y = np.array([[0], [1], [1e9], [1e9 + 1]]), [-1, 1, 1, -1]
    model = SVM(gamma=1, C=np.inf).fit(X, y)
    assert model.alpha_ == pytest.approx(np.full(4, 1 / (1 - np.exp(-1))), rel=1e-5)


@pytest.mark.parametrize("gap", [1e-2, 1e-4, 1e-5])
def test_narrow_margins(gap):
    X, y = [[0, 0], [1, 0], [0, gap], [1, gap], [0.5, 1]], [-1, -1, 1, 1, 1]
    found = scores(X, y, kernel="linear", C=np.inf)
    assert found == pytest.approx([-1, -1, 1, 1, 2 / gap - 1], rel=1e-3)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_repeating_every_row_is_the_same_as_raising_C(kernel):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(30, 2)), rng.choice([-1, 1], 30)
    repeated = scores(np.tile(X, (5, 1)), np.tile(y, 5), kernel=kernel, C=1, coef0=1)
    assert repeated[:30] == pytest.approx(scores(X, y, kernel=kernel, C=5, coef0=1), abs=1e-4)
