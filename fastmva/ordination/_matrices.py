"""Centred tables, dense or sparse, as the products that a decomposition asks of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import iadd
from typing import Any, TypeAlias

import numpy as np

from fastmva._base.settings import require_memory
from fastmva._base.types import Floats
from fastmva._native import ordination as native

#: Past this many columns in both factors, BLAS repays the centred copy that it needs.
KERNEL_WIDTH = 640
#: Past this many, each thread's own Gram matrix is repaid only by a tall table.
NARROW = 192
#: The entries in a strip of rows that is made dense.
STRIP = 1 << 22


@dataclass(slots=True)
class DenseMatrix:
    """``(values - shift) * weight - offset``, where `centring` holds those three rows, if any.

    The values are float64 or float32, and either their rows or their columns are contiguous.
    """

    values: Floats
    centring: Floats | None = None
    #: What `gram` gives, if the pass that centred the table found it.
    known_gram: Floats | None = None

    @classmethod
    def plain(cls, values: Floats) -> "DenseMatrix":
        return cls(values if values.flags.forc else values.copy())

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    @property
    def cancelled(self) -> float:
        """The sum of squares that is taken out only after a product, at a cost in digits."""
        return 0

    def summary(self) -> Floats:
        """Four rows: each column's sum, sum of squares, and lowest and highest entry or 0."""
        return native.summarise(self.values, self.centring)

    def gram(self) -> Floats:
        if self.known_gram is not None:
            return self.known_gram
        if self.shape[1] <= max(NARROW, min(KERNEL_WIDTH, self.shape[0] // 8)):
            return native.cross(self.values, self.centring)
        arrays = (self.rows(rows).to_array() for rows in strips(*self.shape))
        return reduce(iadd, (array.T @ array for array in arrays))

    def times(self, vectors: Floats) -> Floats:
        return self.project(vectors)[0]

    def project(self, vectors: Floats) -> tuple[Floats, Floats | None]:
        """The product, and the lowest and highest entry of each column if those came free."""
        if min(vectors.shape) <= KERNEL_WIDTH:
            return native.times(self.values, self.centring, np.ascontiguousarray(vectors))
        product = np.empty((self.shape[0], vectors.shape[1]))
        for rows in strips(*self.shape):
            np.matmul(self.rows(rows).to_array(), vectors, out=product[rows])
        return product, None

    def gram_times(self, vectors: Floats) -> Floats:
        return native.gram_times(self.values, self.centring, np.ascontiguousarray(vectors))

    def rows(self, which: slice) -> "DenseMatrix":
        return DenseMatrix(self.values[which], self.centring)

    def transposed(self) -> "DenseMatrix":
        if self.centring is not None:
            require_memory(8 * self.values.size, "A copy of the wide table", "Use fewer columns.")
        return DenseMatrix(self.to_array().T)

    def to_array(self) -> Floats:
        """It may be the values themselves."""
        if self.centring is None:
            return self.values
        shift, weight, offset = self.centring
        array: Floats = self.values - shift
        array *= weight
        array -= offset
        return array

    def block_width(self, k: int) -> int:
        """A pass over memory is dear, and carries vectors in eights."""
        return (2 * k + 7) // 8 * 8

    def patience(self, width: int) -> int:
        """The Lanczos steps that cost about half as much as solving the Gram matrix outright."""
        rows, columns = self.shape
        return columns * (rows + 6 * columns) // (16 * rows * width)


@dataclass(slots=True)
class SparseMatrix:
    """``values - outer(left, right)``, in compressed rows, with the methods of `DenseMatrix`."""

    values: Any
    left: Floats
    right: Floats
    _parts: tuple[Floats, Any, Any, int] = field(init=False)

    def __post_init__(self) -> None:
        self._parts = sparse_parts(self.values)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.values.shape)

    @property
    def cancelled(self) -> float:
        return float(np.square(self.left).sum() * np.square(self.right).sum())

    def gram(self) -> Floats:
        return native.sparse_gram(self._parts, self.left, self.right)

    def times(self, vectors: Floats) -> Floats:
        vectors = np.ascontiguousarray(vectors)
        return native.sparse_times(self._parts, self.left, self.right, vectors)

    def project(self, vectors: Floats) -> tuple[Floats, None]:
        return self.times(vectors), None

    def gram_times(self, vectors: Floats) -> Floats:
        vectors = np.ascontiguousarray(vectors)
        return native.sparse_gram_times(self._parts, self.left, self.right, vectors)

    def rows(self, which: slice) -> "SparseMatrix":
        return SparseMatrix(self.values[which], self.left[which], self.right)

    def transposed(self) -> "SparseMatrix":
        return SparseMatrix(self.values.T.tocsr(), self.right, self.left)

    def block_width(self, k: int) -> int:
        """The kernels carry vectors in eights, and a few spare ones hasten the last wanted one."""
        return (k + 9) // 8 * 8

    def patience(self, width: int) -> int:
        return 2 * self.shape[1] // width


Matrix: TypeAlias = DenseMatrix | SparseMatrix


def sparse_parts(values: Any) -> tuple[Floats, Any, Any, int]:
    """Compressed rows of float64, as the kernels take them. Each row is sorted in place."""
    width = values.shape[1]
    if width > np.iinfo(np.int32).max:
        raise ValueError(f"A sparse table may have under 2**31 columns, but has {width:,}.")
    values.sort_indices()
    columns, starts = values.indices.astype(np.int32, copy=False), values.indptr.astype(np.int64)
    return values.data, columns, starts, width


def strips(rows: int, width: int) -> Iterator[slice]:
    """Ranges of rows that are small enough to make dense, `width` columns wide."""
    step = max(STRIP // width, 256)
    return (slice(first, first + step) for first in range(0, rows, step))
