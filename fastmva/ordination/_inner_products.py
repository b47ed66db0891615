"""The inner products that dissimilarities imply: B = -JSJ / 2, S holding their squares.

B has the constant vector in its null space. Working in a basis of the other n - 1 dimensions does
the double centring J, and keeps that vector out of every solution.
"""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fastmva._base.settings import memory_budget
from fastmva._base.types import Floats
from fastmva._native import distance as native_distance
from fastmva._native import ordination as native
from fastmva.distance._condensed import count_pairs, squareform
from fastmva.distance._data import Data
from fastmva.ordination._centring import SAFE_RANGE, require_representable
from fastmva.ordination._eigen import (
    Eigenpairs,
    dense_eigenpairs,
    is_worth_iterating,
    lanczos,
    require_dense_memory,
)

#: An eigenvalue below this share of the largest is rounding.
NEGLIGIBLE = 1e-12
#: With more columns than this, it pays to store a table's dissimilarities between sweeps.
CHEAP_COLUMNS = 4


@dataclass(frozen=True, slots=True)
class InnerProducts:
    """Those of the dissimilarities ``sqrt((d / unit + cailliez)**2 + 2 * lingoes)``."""

    data: Data
    unit: float
    #: The mean of each row of S.
    row_means: Floats
    cailliez: float = 0
    lingoes: float = 0

    @classmethod
    def of(cls, data: Data) -> "InnerProducts":
        """Checks every entry."""
        data = _stored_if_cheaper(data)
        means, largest = _row_means(data, 1, 0)
        if largest == 0 or SAFE_RANGE**-0.5 < largest < SAFE_RANGE**0.5:
            return cls(data, 1, means)
        require_representable(largest, data.argument)
        return cls(data, largest, _row_means(data, largest, 0)[0])

    @classmethod
    def corrected(cls, data: Data, unit: float, cailliez: float, lingoes: float) -> "InnerProducts":
        means = _row_means(data, unit, cailliez)[0] + 2 * lingoes * (1 - 1 / data.size)
        return cls(data, unit, means, cailliez, lingoes)

    @property
    def trace(self) -> float:
        return float(self.row_means.sum()) / 2

    def leading(self, k: int) -> Eigenpairs:
        """k is from 1 to n - 1."""
        values, vectors = self._extreme(k, sign=1, shift=0)
        return Eigenpairs(values, _to_items(vectors))

    def spectrum(self) -> Floats:
        """All n eigenvalues, in descending order."""
        return np.sort(np.append(np.linalg.eigvalsh(self._dense()), 0))[::-1]

    def with_lingoes(self) -> "InnerProducts":
        """Add the least constant to the squares that makes them Euclidean (Lingoes 1971)."""
        return self.corrected(self.data, self.unit, 0, abs(self._most_negative()[0]))

    def with_cailliez(self) -> "InnerProducts":
        """Add the least constant to the dissimilarities that makes them Euclidean (Cailliez 1983).

        For any unit v, v'Bv is a quadratic in the constant, whose larger root is at most the one
        sought. With v the lowest eigenvector, those roots rise to it as fast as Newton's would.
        """
        products = self
        probe = math.sqrt(self.trace / self.data.size)
        while True:
            value, vector = products._most_negative()
            if value == 0:
                return products
            probed = replace(products, cailliez=products.cailliez + probe)._times(vector)
            slope = ((vector.T @ probed).item() - value) / probe - probe / 2
            root = math.sqrt(slope**2 - 2 * value)
            step = root - slope if slope < 0 else -2 * value / (root + slope)  # neither cancels
            products = self.corrected(self.data, self.unit, products.cailliez + step, 0)

    def _most_negative(self) -> tuple[float, Floats]:
        """The lowest eigenvalue, or 0 if it is not below rounding, and its vector."""
        # The shift asks for accuracy beside the mean square, which an eigenvalue of 0 can have.
        shift = 2 * self.trace / self.data.size
        values, vectors = self._extreme(1, sign=-1, shift=shift)
        lowest = shift - float(values[0])
        return (lowest if lowest < -NEGLIGIBLE / 100 * self.trace else 0), vectors

    def _extreme(self, k: int, sign: int, shift: float) -> Eigenpairs:
        """The leading pairs of ``sign * B + shift * I``."""
        size, width = self.data.size - 1, (k + 11) // 8 * 8
        if is_worth_iterating(size, width):
            found = lanczos(
                partial(self._times, sign=sign, shift=shift),
                size,
                k,
                width=width,
                steps=size // width,
            )
            if found is not None:
                return found
        values, vectors = dense_eigenpairs(sign * self._dense(), k)
        return Eigenpairs(values + shift, vectors)

    def _times(self, vectors: Floats, sign: int = 1, shift: float = 0) -> Floats:
        product, _ = self.data.run(
            native.squares_times, 1 / self.unit, self.cailliez, _to_items(vectors)
        )
        product = _from_items(product) * (-sign / 2)
        diagonal = sign * self.lingoes + shift
        return product + diagonal * vectors if diagonal else product

    def _dense(self) -> Floats:
        require_dense_memory(self.data.size, "Ask for a few leading axes only.")
        squares = squareform((self.data.condensed() / self.unit + self.cailliez) ** 2)
        products = _from_items(_from_items(squares).T)
        products *= -0.5
        products.flat[:: len(products) + 1] += self.lingoes
        return products


def _row_means(data: Data, unit: float, constant: float) -> tuple[Floats, float]:
    weights = np.full((data.size, 1), 1 / data.size)
    means, largest = data.run(native.squares_times, 1 / unit, constant, weights)
    return means[:, 0], largest


def _stored_if_cheaper(data: Data) -> Data:
    metric = data.source.metric
    if metric is None:
        return data
    if data.source.values.shape[1] <= CHEAP_COLUMNS and not metric.name.startswith("sparse"):
        return data
    if 8 * count_pairs(data.size) > memory_budget() / 2:
        return data
    return Data(native_distance.Source(data.condensed(), data.size), data.argument, data.names)


# The basis is the last n - 1 columns of the reflection that swaps the first item's axis with the
# unit vector of equal, negative entries.
def _to_items(vectors: Floats) -> Floats:
    root = math.sqrt(len(vectors) + 1)
    first = _column_sums(vectors) / -root
    items = np.empty((len(vectors) + 1, vectors.shape[1]))
    items[0] = first
    np.add(vectors, first / (root + 1), out=items[1:])
    return items


def _from_items(items: Floats) -> Floats:
    root = math.sqrt(len(items))
    vectors: Floats = items[1:] - (items[0] + _column_sums(items[1:]) / (root + 1)) / root
    return vectors


def _column_sums(values: Floats) -> Floats:
    """On few columns, several times quicker than `sum`."""
    sums: Floats = np.einsum("ij->j", values)
    return sums
