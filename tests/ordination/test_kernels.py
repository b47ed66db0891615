"""The solvers and the products, at the edges of their vectors, bands and stripes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse

import fastmva
from fastmva._native.ordination import singular_triples
from fastmva.ordination._eigen import BLOCKS, dense_eigenpairs, lanczos
from fastmva.ordination._matrices import SparseMatrix
from tests.support.axes import normal

pytestmark = pytest.mark.kernel


def with_eigenvalues(values):
    turn = np.linalg.qr(normal(len(values), len(values)))[0]
    return turn * values @ turn.T


def tridiagonal(diagonal, beside):
    return np.diag(diagonal) + np.diag(beside, 1) + np.diag(beside, -1)


def graded(size, decades):
    scales = np.logspace(0, decades, size)
    return np.cov(normal(size, 3 * size)) * scales * scales[:, None]


MATRICES = {
    "noise": lambda n: normal(n, n) + normal(n, n).T,
    "zeros": lambda n: np.zeros((n, n)),
    "ones": lambda n: np.ones((n, n)),
    "diagonal": lambda n: np.diag(np.arange(n) % 3 - 1.0),
    "repeated": lambda n: with_eigenvalues(np.arange(n) % 3 - 1.0),
    "clustered": lambda n: with_eigenvalues(1 + 1e-14 * np.arange(n)),
    "path": lambda n: tridiagonal(np.zeros(n), np.ones(n - 1)),
    "Wilkinson": lambda n: tridiagonal(np.abs(np.arange(n) - n // 2), np.ones(n - 1)),
    "falling": lambda n: graded(n, -120),
    "rising": lambda n: graded(n, 120),
    "huge": lambda n: with_eigenvalues(1e300 / np.arange(1, n + 1)),
    "minute": lambda n: with_eigenvalues(1e-290 / np.arange(1, n + 1)),
}


@pytest.mark.parametrize("kind", MATRICES)
def test_eigenpairs_match_lapack(kind):
    for size in (1, 2, 3, 8, 9, 21, 70, 131):
        matrix = MATRICES[kind](size)
        expected = linalg.eigvalsh(matrix)[::-1]
        rounding = 3e-14 * np.abs(expected).max()
        for k in {1, min(size, 4), (size + 1) // 2, size}:
            values, vectors = dense_eigenpairs(matrix, k)
            assert_allclose(values, expected[:k], rtol=0, atol=rounding)
            assert_allclose(matrix @ vectors, vectors * values, rtol=0, atol=rounding)
            assert_allclose(vectors.T @ vectors, np.eye(k), atol=3e-14)


@pytest.mark.parametrize("kind", MATRICES)
def test_singular_triples_match_lapack(kind):
    for size in (1, 2, 3, 8, 9, 21, 70):
        matrix = MATRICES[kind](size) @ np.linalg.qr(normal(size, size, seed=1))[0]
        expected = linalg.svdvals(matrix)
        left, values, right = singular_triples(matrix)
        assert_allclose(np.sort(values)[::-1], expected, rtol=0, atol=3e-14 * expected[0])
        assert_allclose(left * values @ right, matrix, rtol=0, atol=3e-14 * expected[0])
        for vectors in left, right:
            assert_allclose(vectors.T @ vectors, np.eye(size), atol=3e-14)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_the_solver_ends_on_entries_that_are_not_finite(bad):
    matrix = MATRICES["noise"](20)
    matrix[3, 7] = matrix[7, 3] = bad
    assert not np.isfinite(dense_eigenpairs(matrix, 20).values).all()


@pytest.mark.parametrize(
    "shape", [(2, 1), (803, 1), (9, 7), (49, 9), (803, 33), (7, 40), (450, 330)]
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", "CF")
def test_layout_and_precision_of_the_table_do_not_matter(shape, dtype, order):
    table = np.array(normal(*shape) + 3, dtype, order=order)
    k = min(*shape, 3)
    fit, expected = fastmva.pca(table, k), fastmva.pca(np.array(table, np.float64, order="C"), k)
    assert_allclose(fit.scores, expected.scores, atol=1e-11)
    assert_allclose(fit.center, table.mean(axis=0, dtype=np.float64), rtol=1e-13)


@pytest.mark.parametrize("width", [1, 8, 11])
def test_sparse_products_match_dense_ones_at_any_thread_count(width):
    table = normal(9000, 60) * (normal(9000, 60, seed=1) > 0.5)
    left, right, vectors = normal(9000), normal(60), normal(60, width)
    dense = table - np.outer(left, right)
    matrix, found = SparseMatrix(sparse.csr_array(table), left, right), []
    for threads in (1, 2, 5):
        with fastmva.config(threads=threads):
            found.append([matrix.gram(), matrix.times(vectors), matrix.gram_times(vectors)])
    expected = [dense.T @ dense, dense @ vectors, dense.T @ dense @ vectors]
    for one, two, five, right_answer in zip(*found, expected, strict=True):
        assert_allclose(one, right_answer, atol=1e-13 * np.abs(right_answer).max())
        assert_array_equal(one, two)
        assert_array_equal(one, five)


@pytest.mark.parametrize("column", [-1, 3])
def test_a_column_outside_a_sparse_table_is_refused(column):
    table = sparse.csr_array(np.eye(3))
    table.indices[1] = column
    with pytest.raises(ValueError, match="malformed"):
        SparseMatrix(table, np.ones(3), np.ones(3)).gram()
    for method in fastmva.pca, fastmva.correspondence:
        with pytest.raises(ValueError, match="ind"):
            method(table)


def test_iteration_restarts_on_a_flat_spectrum():
    values, products = np.linspace(1, 0, 400), []

    def multiply(block):
        products.append(block)
        return values[:, None] * block

    found = lanczos(multiply, len(values), 3, width=8, steps=200)
    assert len(products) > 2 * BLOCKS
    assert_allclose(found.values, values[:3], rtol=1e-13)
    assert_allclose(np.abs(found.vectors), np.eye(400, 3), atol=1e-7)
