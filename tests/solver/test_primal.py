import ast
import inspect

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labsupport import data
from labsupport.solver import primal, solve_dual
from labsupport.solver.kernels import gaussian_kernel
from labsupport.solver.primal import minimize_cost

X8 = np.array([[2, 2], [0, 2], [1, 0], [3, 0], [4, 4], [3, 6], [6, 3], [6, 5]], dtype=float)
Y8 = np.repeat([0, 1], 4)


def cost(theta, X, y, C, M):
    margins = (2 * y - 1) * (theta[0] + X @ theta[1:])
    return C * np.maximum(0, 1 - margins).sum() + theta[1:] @ M @ theta[1:] / 2


def test_a_large_c_finds_the_hard_margin_worked_by_hand():
    np.testing.assert_allclose(minimize_cost(X8, Y8, C=1e6), [-3, 0.5, 0.5], atol=1e-5)


def test_a_small_c_gives_the_minimum_worked_by_hand():
    # Both hinges are active, so the cost is 0.1 (2 - 4 t) + t^2 / 2, with its minimum at 0.4.
    assert minimize_cost([[-2], [2]], [False, True], C=0.1) == pytest.approx([0, 0.4], abs=1e-7)


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6), log_C=st.floats(-3, 3), kernel=st.booleans())
def test_the_least_cost_meets_the_greatest_dual_value(seed, log_C, kernel):
    rng, C = np.random.default_rng(seed), 10**log_C
    # Rounding makes repeated points, some with both labels, and so a singular K.
    X = (3 * rng.normal(size=(rng.integers(2, 25), rng.integers(1, 4)))).round()
    y = np.append([0, 1], rng.integers(0, 2, len(X) - 2))
    K = gaussian_kernel(X, X, 0.3) if kernel else X @ X.T
    features, M = (K, K) if kernel else (X, np.eye(X.shape[1]))
    least = cost(minimize_cost(features, y, C, M), features, y, C, M)
    greatest = solve_dual(K, 2 * y - 1, C, 1e-9, use_numba=False).dual_objective
    assert least == pytest.approx(greatest, rel=1e-5)


def test_with_m_equal_to_k_the_weights_are_the_signed_alphas():
    moons = data.moons(30)
    K = gaussian_kernel(moons.X, moons.X, 3)
    dual = solve_dual(K, moons.y, 5, 1e-9, use_numba=False)
    theta = minimize_cost(K, (moons.y + 1) // 2, 5, M=K)
    np.testing.assert_allclose(theta, [dual.b, *(dual.alpha * moons.y)], atol=1e-5)


def test_moving_the_data_far_away_changes_only_the_bias():
    theta = minimize_cost(X8 + 1e7, Y8, C=10)
    np.testing.assert_allclose(theta, [-3 - 1e7, 0.5, 0.5], rtol=1e-6)


def test_it_borrows_nothing_from_the_dual_solver():
    nodes = list(ast.walk(ast.parse(inspect.getsource(primal))))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [node.names[0].name for node in nodes if isinstance(node, ast.Import)]
    assert {module.split(".")[0] for module in modules} == {"numbers", "numpy", "scipy"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": 2 * Y8 - 1}, r"\(y \+ 1\) // 2"),
        ({"y": np.ones(8)}, "both 0 and 1"),
        ({"y": Y8[:5]}, "one label for each"),
        ({"X": X8[:, 0]}, r"shape \(m, n\)"),
        ({"X": X8 * np.nan}, "NaN"),
        ({"C": np.inf}, "C=1e6"),
        ({"C": 0}, "above 0"),
        ({"M": np.eye(3)}, "Leave the bias out"),
        ({"M": [[1, 1], [0, 1]]}, "symmetric"),
        ({"M": [[1, 0], [0, -1]]}, "negative eigenvalue"),
        ({"M": [[1, 0], [0, 0]]}, "no penalty"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        minimize_cost(**{"X": X8, "y": Y8, **change})
