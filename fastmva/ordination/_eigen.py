"""The leading eigenvalues and eigenvectors of a symmetric matrix, largest first."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastmva._base.settings import require_memory
from fastmva._base.types import Floats
from fastmva._native import ordination as native
from fastmva.ordination._axes import pad_columns, ratio

EPSILON = float(np.finfo(np.float64).eps)
#: A pair has converged when its residual is this share of its eigenvalue.
TOLERANCE = 1e-10
#: The basis restarts when it holds this many blocks, and keeps the best third of its vectors.
BLOCKS = 15
#: Up to this order, the whole solution costs less than any shortcut.
SMALL = 300
#: Above this one, or this many entries in the vectors, LAPACK's blocks and threads repay the time
#: that they spin for afterwards.
LARGE, MANY_ENTRIES = 1200, 160_000
#: Residuals above this share of the largest eigenvalue have not begun to converge.
FAR = 1e-2
#: From this step on, a residual is taken to fall by no more than two digits in each.
SLOW = 5


class Eigenpairs(NamedTuple):
    values: Floats
    vectors: Floats


def dense_eigenpairs(matrix: Floats, k: int) -> Eigenpairs:
    """The vectors are in C order, as the kernels want them."""
    size = len(matrix)
    if size <= LARGE and size * k <= MANY_ENTRIES:
        return Eigenpairs(*native.eigenpairs(np.ascontiguousarray(matrix), k))
    if size > 8 * k:
        from scipy.linalg import eigh

        values, vectors = eigh(matrix, subset_by_index=(size - k, size - 1), check_finite=False)
        if len(values) == k:  # LAPACK's bisection can lose some of many equal eigenvalues
            return Eigenpairs(values[::-1], vectors[:, ::-1].copy())
    values, vectors = np.linalg.eigh(matrix)
    return Eigenpairs(values[::-1][:k], vectors[:, ::-1][:, :k].copy())


def require_dense_memory(size: int, remedy: str) -> None:
    require_memory(32 * size**2, f"Solving a matrix of order {size:,}", remedy)


def is_worth_iterating(size: int, width: int) -> bool:
    return size > max(SMALL, 2 * BLOCKS * width)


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
    storage = np.zeros((-(-size // 8) * 8, locked + room + 8))  # padded for the kernel
    if known is not None:
        storage[:size, :locked] = known
    basis = storage[:size, locked : locked + room]
    projected = np.zeros((room, room))
    noise = np.random.default_rng(locked)  # known vectors may lie in the span of an earlier start

    block, _, _ = native.extend_basis(storage, locked, locked, noise.random((size, width)) - 0.5)
    used = first_near = next_look = 0
    for step in range(steps):
        used += width
        newest, near = slice(used - width, used), slice(first_near, used)
        basis[:, newest] = block
        # But for rounding, the product overlaps only the last two blocks, or what a restart kept.
        block, projected[near, newest], coupling = native.extend_basis(
            storage, locked + used, locked + first_near, multiply(block)
        )
        projected[newest, near] = projected[near, newest].T
        first_near = used - width
        if step < next_look and used < room:
            continue

        kept = BLOCKS // 3 * width if used == room else k
        values, mixtures = dense_eigenpairs(projected[:used, :used], kept)
        norm = max(values[0], _lengths(projected[:used, :used]).max())
        rounding = 4 * EPSILON * math.sqrt(norm * max(norm, hidden))
        residuals = _lengths(_times(coupling, mixtures[newest, :k]))
        allowed = np.maximum(TOLERANCE * np.abs(values[:k]), rounding)
        if (residuals <= allowed).all():
            return Eigenpairs(values[:k], _times(basis[:, :used], mixtures[:, :k]))
        if step >= max(3, steps // 5) and residuals.max() > FAR * abs(values[0]):
            break
        if step >= SLOW and size <= LARGE:  # where a look costs as much as a step
            next_look = step + int(np.log10(ratio(residuals, allowed).max(initial=1)) / 2) + 1

        if used == room:
            used, first_near = kept, 0
            basis[:, :used] = _times(basis, mixtures)
            projected = np.diag(pad_columns(values, room))
    return None


def _lengths(columns: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("ij,ij->j", columns, columns))
    return lengths


def _times(left: Floats, right: Floats) -> Floats:
    """BLAS's threads would spin afterwards, on the cores that the next kernel needs."""
    return native.times(left, None, np.ascontiguousarray(right))[0]
