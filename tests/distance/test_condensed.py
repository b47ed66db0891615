"""`squareform`."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial import distance

from fastmva import squareform


@pytest.mark.kernel
@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", "i8", "u1", "?", ">f8", "c8", "c16"])
@pytest.mark.parametrize("size", [1, 2, 65, 700])
def test_agrees_with_scipy_both_ways(dtype, size):
    condensed = np.random.default_rng(0).integers(9, size=size * (size - 1) // 2).astype(dtype)
    square = distance.squareform(condensed.real.astype(float)).astype(dtype)
    assert_array_equal(squareform(condensed), square, strict=True)
    assert_array_equal(squareform(square), condensed, strict=True)
    assert_array_equal(squareform(square.T), condensed, strict=True)


def test_without_checks_the_upper_triangle_is_taken():
    assert_array_equal(squareform(np.arange(9).reshape(3, 3), checks=False), [1, 2, 5])


@pytest.mark.parametrize(
    ("given", "force", "words"),
    [
        ([1, 2], "no", "length 2"),
        ([[0.0, 1], [2, 0]], "no", r"X\[0, 1\] is 1.0"),
        ([[0, np.nan], [np.nan, 0]], "no", "symmetric"),
        ([[0, 1], [1, 3]], "no", "zero diagonal"),
        (np.zeros((2, 3)), "no", "square"),
        ([1, 2, 3], "tovector", "force"),
    ],
)
def test_bad_input_is_refused(given, force, words):
    with pytest.raises(ValueError, match=words):
        squareform(given, force)
