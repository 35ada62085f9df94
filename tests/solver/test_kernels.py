import numpy as np
import pytest
from sklearn.metrics import pairwise

from labsupport.solver import kernels

X, Z = np.random.default_rng(0).integers(0, 3, (2, 6, 4)).astype(float)
Z = Z[:5]


def test_agreement_with_scikit_learn():
    assert kernels.linear_kernel(X, Z) == pytest.approx(pairwise.linear_kernel(X, Z))
    assert kernels.gaussian_kernel(X, Z, 0.3) == pytest.approx(pairwise.rbf_kernel(X, Z, 0.3))
    assert kernels.chi2_kernel(X, Z, 0.3) == pytest.approx(pairwise.chi2_kernel(X, Z, 0.3))
    expected = pairwise.polynomial_kernel(X, Z, degree=3, gamma=0.5, coef0=2)
    assert kernels.polynomial_kernel(X, Z, 3, 2, gamma=0.5) == pytest.approx(expected)


def test_gaussian_far_from_the_origin():
    assert kernels.gaussian_kernel(X + 1e9, Z + 1e9, 1) == pytest.approx(
        pairwise.rbf_kernel(X, Z, 1)
    )


def test_histogram_intersection():
    overlaps = kernels.histogram_intersection_kernel([[1, 2, 0]], [[3, 1, 4], [0, 0, 5]])
    assert overlaps.tolist() == [[2, 0]]


def test_spectrum_counts_overlapping_substrings():
    assert kernels.spectrum_kernel(["aaaa", "ab"], ["aaab", "", "bab"], 2).tolist() == [
        [6, 0, 0],
        [1, 0, 1],
    ]
    assert kernels.spectrum_kernel(["a"], ["a"]).tolist() == [[0]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kernels.linear_kernel([1, 2], [1, 2]), "single point"),
        (lambda: kernels.chi2_kernel(-X, Z), "negative"),
        (lambda: kernels.histogram_intersection_kernel(X, -Z), "negative"),
        (lambda: kernels.spectrum_kernel("abc", "abd"), "lists of strings"),
        (lambda: kernels.spectrum_kernel(["a"], ["a"], 0), "whole number"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
