import pickle

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, make_moons

from labsupport.solver import NoMarginError, NotConvergedWarning, solve_dual
from labsupport.solver.kernels import gaussian_kernel

pytestmark = pytest.mark.filterwarnings("error")


def moons():
    X, labels = make_moons(120, noise=0.3, random_state=0)
    return gaussian_kernel(X, X, 1), 2 * labels - 1


def test_the_certificate_of_a_problem_solved_by_hand():
    solution = solve_dual([[0, 0], [0, 4]], [-1, 1], C=10)
    assert solution.alpha == pytest.approx([0.5, 0.5])
    assert solution.b == pytest.approx(-1)
    assert solution.dual_objective == solution.primal_objective == pytest.approx(0.5)
    assert solution.converged and solution.violation < 1e-12 and solution.duality_gap < 1e-12


def test_both_paths_land_on_the_same_exact_optimum():
    K, y = moons()
    plain, compiled = (solve_dual(K, y, 100, use_numba=choice) for choice in (False, True))
    assert plain.alpha == pytest.approx(compiled.alpha, abs=1e-6)
    assert np.array_equal(plain.alpha > 0, compiled.alpha > 0)
    assert plain.violation < 1e-9


def test_newton_finishes_where_smo_alone_would_take_millions_of_steps():
    X, labels = load_breast_cancer(return_X_y=True)
    X -= X.mean(axis=0)
    solution = solve_dual(X @ X.T, 2 * labels - 1, 100, max_iter=100_000)
    assert solution.primal_objective == pytest.approx(2892.09, abs=0.01)


def test_running_out_of_steps_warns_and_still_brackets_the_optimum():
    K, y = moons()
    with pytest.warns(NotConvergedWarning, match="all of its 5 steps.*max_iter") as caught:
        stopped = solve_dual(K, y, 10, max_iter=5)
    assert caught[0].filename == __file__
    assert not stopped.converged and stopped.n_iter == 5
    assert stopped.dual_objective < solve_dual(K, y, 10).dual_objective < stopped.primal_objective


def test_an_answer_lost_in_rounding_is_not_called_converged():
    x = np.arange(4.0)[:, None] * 1e9
    with pytest.warns(NotConvergedWarning, match="rounding"):
        assert not solve_dual(x @ x.T, [-1, 1, -1, 1], 100).converged


def test_a_tol_finer_than_rounding_stops_at_rounding():
    solution = solve_dual(*moons(), 10, tol=1e-300)
    assert solution.converged and solution.violation < 1e-10


def test_an_indefinite_matrix_is_named():
    with pytest.warns(UserWarning, match="not positive semidefinite"):
        solve_dual([[1, 2], [2, 1]], [1, -1])
    with pytest.warns(UserWarning), pytest.raises(ValueError, match="not positive semidefinite"):
        solve_dual([[1, 2], [2, 1]], [1, -1], np.inf)


def test_a_float32_matrix_of_low_rank_is_not_called_indefinite():
    X, labels = make_moons(300, noise=0.3, random_state=0)
    X = X.astype(np.float32)
    assert solve_dual(X @ X.T, 2 * labels - 1).converged


def test_the_arguments_are_left_alone():
    K, y = moons()
    K.flags.writeable = y.flags.writeable = False
    assert solve_dual(K, y, use_numba=True).converged


def test_no_margin_error_survives_a_trip_between_processes():
    with pytest.raises(NoMarginError, match="no margin wider than") as caught:
        solve_dual(np.outer([0, 1, 2], [0, 1, 2]), [1, -1, 1], np.inf)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert str(copy) == str(caught.value)
    assert copy.weights == pytest.approx([0.5, 1, 0.5])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"y": [0, 1]}, r"both -1 and \+1.*holds 0, 1"),
        ({"y": [1, 1]}, r"both -1 and \+1"),
        ({"y": [1, -1, 1]}, r"\(2, 2\) and \(3,\)"),
        ({"K": [[1, 0], [0, np.nan]]}, "NaN"),
        ({"K": [[1, 0], [0, np.inf]]}, "overflowed"),
        ({"K": [[1, 0.5], [0, 1]]}, "not symmetric"),
        ({"C": 0}, "C must be a number above 0"),
        ({"C": np.nan}, "C must be a number above 0"),
        ({"tol": 0}, "tol must be above 0"),
        ({"max_iter": 0.5}, "max_iter must be"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        solve_dual(**{"K": np.eye(2), "y": [1, -1], **changes})
