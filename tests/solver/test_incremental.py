import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labsupport.solver import NoMarginError, incremental, solve_dual
from labsupport.solver.incremental import incremental_rounds, solve_at_once

NINE = np.array([(4, 3), (9, 0), (0, 3), (9, 4), (5, 5), (0, 7), (8, 1), (9, 3), (5, 3)])
NINE_LABELS = np.array([1, -1, 1, -1, 1, 1, -1, -1, 1])
FIVE = np.array([(5, 0), (6, 4), (0, 0), (6, 6), (4, 1)])
FIVE_LABELS = np.array([-1, 1, -1, 1, 1])


def separable(seed, n, d, on_a_grid):
    """On a grid, many points share the margin and some coincide."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.resize([-1, 1], n))
    if on_a_grid:
        return np.column_stack([y * rng.integers(1, 3, n), rng.integers(-2, 3, (n, d - 1))]), y
    X = np.column_stack([y * rng.uniform(0.05, 2, n), rng.normal(0, 3, (n, d - 1))])
    return X @ np.linalg.qr(rng.normal(size=(d, d))).Q + 5, y


def test_one_pass_over_the_nine_points_takes_the_five_known_rounds():
    known = [
        ([1, 2, 3, 4], [1, 2, 4], [-2 / 5, 0, 13 / 5]),
        ([1, 2, 4, 5], [4, 5], [-8 / 17, 2 / 17, 47 / 17]),
        ([4, 5, 6, 7], [4, 5, 7], [-6 / 13, 2 / 13, 33 / 13]),
        ([4, 5, 7, 8], [4, 5, 7], [-6 / 13, 2 / 13, 33 / 13]),
        ([4, 5, 7, 9], [4, 7, 9], [-6 / 11, 2 / 11, 35 / 11]),
    ]
    rounds = incremental_rounds(NINE, NINE_LABELS, recheck=False)
    for found, (working_set, support, line) in zip(rounds, known, strict=True):
        assert (list(found.working_set + 1), list(found.support + 1)) == (working_set, support)
        np.testing.assert_allclose([*found.w, found.b], line, atol=1e-8)


@pytest.mark.parametrize(
    ("recheck", "line", "violators"), [(False, [-1, 1, 4], [2]), (True, [0, 2, -1], [])]
)
def test_the_counterexample_needs_the_recheck(recheck, line, violators):
    last = incremental_rounds(FIVE.tolist(), FIVE_LABELS.tolist(), recheck=recheck)[-1]
    np.testing.assert_allclose([*last.w, last.b], line, atol=1e-8)
    assert list(last.violators(FIVE, FIVE_LABELS)) == violators


@settings(max_examples=120)
@given(
    st.integers(0, 10**6), st.integers(2, 50), st.integers(1, 5), st.integers(2, 9), st.booleans()
)
def test_the_recheck_reaches_the_optimum_in_sets_that_grow_only_when_full(seed, n, d, size, grid):
    X, y = separable(seed, n, d, grid)
    rounds = incremental_rounds(X, y, size)
    whole = solve_dual(X @ X.T, y, np.inf, 1e-8, use_numba=False)
    np.testing.assert_allclose(rounds[-1].w, (whole.alpha * y) @ X, atol=1e-5)
    assert rounds[-1].b == pytest.approx(whole.b, abs=1e-4)
    assert (np.diff([np.linalg.norm(r.w) for r in rounds]) > 0).all()
    for before, after in zip(rounds, rounds[1:], strict=False):
        assert set(before.support) <= set(after.working_set)
        assert len(after.working_set) <= max(size, len(before.support) + 1)


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(2, 30), st.integers(2, 6))
def test_one_pass_brings_in_every_example_once_even_when_sorted_by_class(seed, n, size):
    X, y = separable(seed, n, 2, False)
    X, y = X[np.argsort(y)], np.sort(y)
    kept, arrivals = [], []
    for solved in incremental_rounds(X, y, size, recheck=False):
        arrivals += list(np.setdiff1d(solved.working_set, kept))
        kept = solved.support
    assert sorted(arrivals) == list(range(n))


def test_surplus_alphas_are_traded_away_without_moving_the_line():
    X = np.array([(side, height) for side in (-1.0, 1.0) for height in (0, 1, 2, 3)])
    y = X[:, 0]
    alpha = incremental._fewest_alphas(np.full(8, 1 / 8), X, y)
    assert alpha.min() == 0 and np.count_nonzero(alpha) <= 3
    np.testing.assert_allclose([*(alpha * y) @ X, alpha @ y], [1, 0, 0], atol=1e-12)


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(2, 30), st.integers(1, 4))
def test_solve_at_once_meets_the_kkt_conditions_with_few_alphas(seed, n, d):
    X, y = separable(seed, n, d, True)
    alpha, b = solve_at_once(X, y)
    margins = y * (X @ ((alpha * y) @ X) + b)
    assert alpha.min() >= 0 and np.count_nonzero(alpha) <= d + 1
    assert abs(alpha @ y) < 1e-9 and margins.min() > 1 - 1e-7
    np.testing.assert_allclose(margins[alpha > 0], 1, atol=1e-7)


@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (1e6, 0), (1, 1e7)])
def test_units_and_origin_do_not_change_the_support_vectors(scale, shift):
    last = incremental_rounds(NINE * scale + shift, NINE_LABELS)[-1]
    assert list(last.support + 1) == [4, 7, 9]
    np.testing.assert_allclose(last.w * scale, [-6 / 11, 2 / 11], rtol=1e-6)


def test_a_tolerance_below_rounding_cannot_cycle():
    for seed in range(20):
        X, y = separable(seed, 40, 3, True)
        X = X / 7 + 0.1
        last = incremental_rounds(X, y, 5, tol=1e-300)[-1]
        assert not len(last.violators(X, y, 1e-6))


def test_overlapping_classes_are_reported_in_terms_of_all_the_rows():
    X = np.array([(-9, 0), (9, 0), (-8, 1), (8, 1), (0, 0), (1, 1), (0, 1), (1, 0)])
    y = np.array([-1, 1, -1, 1, -1, -1, 1, 1])
    with pytest.raises(NoMarginError) as caught:
        incremental_rounds(X, y)
    weights, (negative, positive) = caught.value.weights, caught.value.nearest_points
    np.testing.assert_allclose([weights[y < 0].sum(), weights[y > 0].sum()], 1)
    np.testing.assert_allclose(negative, positive, atol=1e-4)


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"X": NINE[:5]}, "same rows"),
        ({"X": NINE[:, 0]}, r"shape \(n, d\)"),
        ({"X": NINE * np.nan}, "NaN"),
        ({"y": NINE_LABELS > 0}, r"both -1 and \+1"),
        ({"y": np.ones(9)}, "each class"),
        ({"size": 1}, "size must be"),
        ({"size": 4.5}, "size must be"),
        ({"tol": 0}, "tol must be"),
    ],
)
def test_bad_input_is_named(change, says):
    with pytest.raises(ValueError, match=says):
        incremental_rounds(**{"X": NINE, "y": NINE_LABELS, **change})
