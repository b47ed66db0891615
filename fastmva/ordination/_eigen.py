"""The leading eigenvalues and eigenvectors of a symmetric matrix, largest first."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import numpy as np

from fastmva._base.settings import require_memory
from fastmva._base.types import Floats
from fastmva.ordination._blas import serial_blas

EPSILON = float(np.finfo(np.float64).eps)
#: A pair has converged when its residual is this share of its eigenvalue.
TOLERANCE = 1e-10
#: The basis restarts when it holds this many blocks, and keeps the best third of its vectors.
BLOCKS = 15
#: Up to this order, LAPACK's whole solution costs less than any shortcut.
SMALL = 300
#: Up to this one, BLAS wakes no threads anyway.
UNTHREADED = 25
#: Up to this one, they do not hasten the search for a few eigenvalues.
MOST_SERIAL = 1200
#: Residuals above this share of the largest eigenvalue have not begun to converge.
FAR = 1e-2


class Eigenpairs(NamedTuple):
    values: Floats
    vectors: Floats


def dense_eigenpairs(matrix: Floats, k: int) -> Eigenpairs:
    size = len(matrix)
    if size > max(SMALL, 8 * k):
        from scipy.linalg import eigh

        with _threads_for(size, MOST_SERIAL):
            last = (size - k, size - 1)
            values, vectors = eigh(matrix, subset_by_index=last, check_finite=False)
        if len(values) == k:  # LAPACK's bisection can lose some of many equal eigenvalues
            return Eigenpairs(values[::-1], vectors[:, ::-1])
    with _threads_for(size, SMALL):
        values, vectors = np.linalg.eigh(matrix)
    return Eigenpairs(values[::-1][:k], vectors[:, ::-1][:, :k])


def _threads_for(size: int, most_serial: int) -> AbstractContextManager[None]:
    return serial_blas() if UNTHREADED < size <= most_serial else nullcontext()


def require_dense_memory(size: int, remedy: str) -> None:
    require_memory(32 * size**2, f"Solving a matrix of order {size:,}", remedy)


def is_worth_iterating(size: int, width: int) -> bool:
    return size > max(SMALL, 2 * BLOCKS * width)


@serial_blas()
def lanczos(
    multiply: Callable[[Floats], Floats],
    size: int,
    k: int,
    *,
    width: int,
    steps: int,
    known: Floats | None = None,
    hidden: float = 0,
) -> Eigenpairs | None:
    """The k leading pairs besides the `known` vectors, or None if `steps` products look too few.

    Block Lanczos (Golub and Underwood 1977) with full reorthogonalisation and thick restarts (Wu
    and Simon 2000). Unlike one vector, a block of `width` >= k finds every copy of a repeated
    eigenvalue, and shares each pass over the data. `hidden` is the largest eigenvalue that was
    taken out of a Gram matrix; its rounding stays in the products.
    """
    locked = 0 if known is None else known.shape[1]
    room = BLOCKS * width
    require_memory(12 * size * (locked + room), "The Lanczos basis", "Ask for fewer axes.")
    storage = np.empty((size, locked + room), order="F")
    if known is not None:
        storage[:, :locked] = known
    basis = storage[:, locked:]
    projected = np.empty((room, room))
    noise = np.random.default_rng(locked)  # known vectors may lie in the span of an earlier start

    block = _orthonormalise(noise.random((size, width)) - 0.5, storage[:, :locked])
    used = 0
    for step in range(steps):
        used += width
        newest = slice(used - width, used)
        basis[:, newest] = block
        spanned = storage[:, : locked + used]
        remainder = multiply(block)
        overlaps = spanned.T @ remainder
        remainder -= spanned @ overlaps
        projected[newest, :used] = overlaps[locked:].T  # eigh reads the lower triangle

        values, mixtures = dense_eigenpairs(projected[:used, :used], used)
        norm = max(values[0], -values[-1])
        rounding = 4 * EPSILON * math.sqrt(norm * max(norm, hidden))
        remainder -= spanned @ (spanned.T @ remainder)
        residuals = np.linalg.norm(remainder @ mixtures[newest, :k], axis=0)
        if (residuals <= np.maximum(TOLERANCE * np.abs(values[:k]), rounding)).all():
            return Eigenpairs(values[:k], basis[:, :used] @ mixtures[:, :k])

        if step >= max(3, steps // 5) and (residuals > FAR * abs(values[0])).any():
            break

        # Noise below the rounding gives new directions to a block that has run out of them.
        remainder += EPSILON * norm / math.sqrt(size) * (noise.random((size, width)) - 0.5)
        block = _orthonormalise(np.linalg.qr(remainder)[0], spanned)
        if used == room:
            used = BLOCKS // 3 * width
            basis[:, :used] = basis @ mixtures[:, :used]
            projected[:used, :used] = np.diag(values[:used])
    return None


def _orthonormalise(block: Floats, against: Floats) -> Floats:
    """For a well-conditioned block, as Cholesky's QR needs."""
    block = block - against @ (against.T @ block)
    orthonormal: Floats = block @ np.linalg.inv(np.linalg.cholesky(block.T @ block)).T
    return orthonormal
