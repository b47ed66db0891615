"""The truncated singular value decomposition under components, correspondence and scaling.

It goes by the Gram matrix, which is quick but squares the condition number. Where that would cost
digits, a second look at the table wins them back.
"""

from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from fastmva._base.types import Floats
from fastmva.ordination._axes import pad_columns, ratio
from fastmva.ordination._eigen import (
    dense_eigenpairs,
    is_worth_iterating,
    lanczos,
    require_dense_memory,
)
from fastmva.ordination._matrices import DenseMatrix, Matrix, strips

#: An eigenvalue of a Gram matrix that is at least this share of the largest keeps 11 digits.
TRUSTED = 1e-5
#: Down to this share, the matrix takes its vectors to ones that are orthogonal to 12 digits.
ORTHOGONAL = 1e-4


class Decomposition(NamedTuple):
    singular_values: Floats
    #: The right singular vectors, as columns.
    vectors: Floats
    #: The matrix times those.
    scores: Floats
    #: The lowest and the highest score on each axis, if they are known.
    extremes: Floats | None = None


def decompose(matrix: Matrix, k: int) -> Decomposition:
    """The k leading axes, with any signs, of a matrix whose rows are linearly dependent.

    Centring makes them so. k is from 1 to the shorter side.
    """
    rows, columns = matrix.shape
    if k == rows > 1:
        return _with_null_axis(decompose(matrix, k - 1))
    # Iteration does not mind a table that is a little wide, which saves transposing it.
    if columns <= rows or (columns <= 2 * rows and is_worth_iterating(rows, matrix.block_width(k))):
        singular_values, vectors = _right_vectors(matrix, k)
        return Decomposition(singular_values, vectors, *matrix.project(vectors))
    tall = matrix.transposed()
    singular_values, left = _right_vectors(tall, k)
    if singular_values[-1] ** 2 > ORTHOGONAL * (singular_values[0] ** 2 + matrix.cancelled):
        return Decomposition(
            singular_values, tall.times(left / singular_values), left * singular_values
        )
    vectors, triangle = np.linalg.qr(tall.times(left))
    return Decomposition(
        singular_values, vectors, left * np.copysign(singular_values, triangle.diagonal())
    )


def _with_null_axis(found: Decomposition) -> Decomposition:
    """Adds an axis without variance: what the others leave of the variable that they span least."""
    vectors, k = found.vectors, len(found.singular_values) + 1
    spanned = np.einsum("ij,ij->i", vectors, vectors)
    least = spanned.argmin()
    null = -np.einsum("ij,j", vectors, vectors[least])
    null[least] += 1
    if spanned[least] > 0.5:  # then that difference cost digits
        null -= np.einsum("ij,j", vectors, np.einsum("i,ij", null, vectors))
    vectors = np.column_stack([vectors, null / np.linalg.norm(null)])
    return Decomposition(
        pad_columns(found.singular_values, k), vectors, pad_columns(found.scores, k)
    )


def _right_vectors(matrix: Matrix, k: int) -> tuple[Floats, Floats]:
    size = matrix.shape[1]
    if is_worth_iterating(size, matrix.block_width(k)) and (found := _iterate(matrix, k)):
        return found
    require_dense_memory(size, "Ask for fewer axes.")
    gram = matrix.gram()
    values, vectors = dense_eigenpairs(gram, k)
    if _are_trusted(values, matrix):
        return np.sqrt(values), vectors
    singular_values, vectors = _refine(matrix, dense_eigenpairs(gram, size).vectors)
    return singular_values[:k], vectors[:, :k]


def _iterate(matrix: Matrix, k: int) -> tuple[Floats, Floats] | None:
    """Lanczos, again without the larger axes for as long as they drown the smaller."""
    size, width = matrix.shape[1], matrix.block_width(k)
    solve = partial(lanczos, matrix.gram_times, size, width=width, steps=matrix.patience(width))
    known, hidden = np.empty((size, 0)), matrix.cancelled
    while (wanted := k - known.shape[1]) > 0:
        found = solve(wanted, known=known, hidden=hidden)
        if found is None:
            return None
        if wanted == k and _are_trusted(found.values, matrix):
            return np.sqrt(found.values), found.vectors
        kept = int((found.values > TRUSTED * found.values[0]).sum()) or wanted
        known, hidden = np.hstack([known, found.vectors[:, :kept]]), max(hidden, found.values[0])
    return _refine(matrix, known)


def _are_trusted(eigenvalues: Floats, matrix: Matrix) -> bool:
    return bool(eigenvalues[-1] > TRUSTED * (eigenvalues[0] + matrix.cancelled))


def _refine(matrix: Matrix, vectors: Floats) -> tuple[Floats, Floats]:
    """The decomposition within the span of nearly singular vectors, as accurate as LAPACK's.

    Their scores are nearly orthogonal, so a Gram matrix of unit scores loses nothing (Yamamoto et
    al. 2015, on CholeskyQR2), and its root has the singular values of the table.
    """
    ranges = strips(matrix.shape[0], vectors.shape[1])
    gram = reduce(np.add, (DenseMatrix(matrix.rows(rows).times(vectors)).gram() for rows in ranges))
    lengths = np.sqrt(gram.diagonal())
    values, turn = dense_eigenpairs(ratio(ratio(gram, lengths), lengths[:, None]), len(gram))
    root = np.sqrt(values.clip(min=0))[:, None] * turn.T * lengths
    _, singular_values, rotation = np.linalg.svd(root)
    return singular_values, vectors @ rotation.T
