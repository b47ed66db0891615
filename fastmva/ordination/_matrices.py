"""Centred tables, dense or sparse, as the products that a decomposition asks of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from fastmva._base.settings import require_memory
from fastmva._base.types import Floats
from fastmva._native import ordination as native

#: Past this many columns in both factors, BLAS repays the centred copy that it needs.
KERNEL_WIDTH = 192
#: The entries in a strip of rows that is made dense.
STRIP = 1 << 22
NO_CENTRING = np.array([[0.0], [1.0], [0.0]])


@dataclass(slots=True)
class DenseMatrix:
    """``(values - shift) * weight - offset``, where `centring` holds those three rows."""

    values: Floats
    centring: Floats

    @classmethod
    def plain(cls, values: Floats) -> "DenseMatrix":
        return cls(np.ascontiguousarray(values), NO_CENTRING.repeat(values.shape[1], axis=1))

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
        if self.shape[1] <= KERNEL_WIDTH:
            return native.gram(self.values, self.centring)
        if (self.centring == NO_CENTRING).all():
            return self.values.T @ self.values
        return sum_of_grams(self.rows(rows).to_array() for rows in strips(*self.shape))

    def times(self, vectors: Floats) -> Floats:
        if min(vectors.shape) <= KERNEL_WIDTH:
            return native.times(self.values, self.centring, np.ascontiguousarray(vectors))
        product = np.empty((self.shape[0], vectors.shape[1]))
        for rows in strips(*self.shape):
            np.matmul(self.rows(rows).to_array(), vectors, out=product[rows])
        return product

    def gram_times(self, vectors: Floats) -> Floats:
        return native.gram_times(self.values, self.centring, np.ascontiguousarray(vectors))

    def rows(self, which: slice) -> "DenseMatrix":
        return DenseMatrix(self.values[which], self.centring)

    def transposed(self) -> "DenseMatrix":
        require_memory(self.values.nbytes, "A copy of the wide table", "Use fewer columns.")
        return DenseMatrix.plain(self.to_array("F").T)

    def to_array(self, order: Any = "C") -> Floats:
        shift, weight, offset = self.centring
        array: Floats = np.subtract(self.values, shift, order=order)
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
    """``values - outer(left, right)``, with the methods of `DenseMatrix`."""

    values: Any
    left: Floats
    right: Floats

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.values.shape)

    @property
    def cancelled(self) -> float:
        return float((self.left @ self.left) * (self.right @ self.right))

    def gram(self) -> Floats:
        half = self.values.T @ self.left - self.left @ self.left / 2 * self.right
        cross = np.outer(half, self.right)
        gram: Floats = (self.values.T @ self.values).toarray() - (cross + cross.T)
        return gram

    def times(self, vectors: Floats) -> Floats:
        product: Floats = self.values @ vectors
        product -= np.outer(self.left, self.right @ vectors)
        return product

    def gram_times(self, vectors: Floats) -> Floats:
        return self.transposed().times(self.times(vectors))

    def rows(self, which: slice) -> "SparseMatrix":
        return SparseMatrix(self.values[which], self.left[which], self.right)

    def transposed(self) -> "SparseMatrix":
        return SparseMatrix(self.values.T, self.right, self.left)

    def block_width(self, k: int) -> int:
        return k + 2

    def patience(self, width: int) -> int:
        return 2 * self.shape[1] // width


Matrix: TypeAlias = DenseMatrix | SparseMatrix


def strips(rows: int, width: int) -> Iterator[slice]:
    """Ranges of rows that are small enough to make dense, `width` columns wide."""
    step = max(STRIP // width, 256)
    return (slice(first, first + step) for first in range(0, rows, step))


def sum_of_grams(arrays: Iterator[Floats]) -> Floats:
    first = next(arrays)
    gram = first.T @ first
    for array in arrays:
        gram += array.T @ array
    return gram
