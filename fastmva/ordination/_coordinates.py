"""The two ways to principal coordinates: from points, and from any dissimilarities.

Both work on data that were divided by a `unit`, so that their squares stay in range.
"""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from fastmva._base.tables import Table
from fastmva._base.types import Floats
from fastmva.distance._data import Data
from fastmva.ordination._axes import axis_signs, pad_columns, ratio
from fastmva.ordination._centring import centre_dense
from fastmva.ordination._fitted import FittedData
from fastmva.ordination._inner_products import NEGLIGIBLE, InnerProducts
from fastmva.ordination._matrices import DenseMatrix
from fastmva.ordination._singular import decompose

Correction: TypeAlias = Literal["lingoes", "cailliez"] | None


@dataclass(frozen=True, slots=True)
class FromPoints:
    """Euclidean distances need not be formed: their map is the principal components."""

    points: Floats
    eigenvalues: Floats
    trace: float
    unit: float
    centring: Floats
    loadings: Floats
    #: No correction has anything to add.
    constant: float = 0.0

    @classmethod
    def solve(cls, data: Data, k: int) -> "FromPoints":
        centred = centre_dense(Table(data.source.values), argument=data.argument)
        singular_values, loadings, scores, extremes = decompose(
            centred.matrix, min(k, *centred.matrix.shape)
        )
        is_real = singular_values > NEGLIGIBLE * singular_values[0]
        signs = axis_signs(scores, extremes) * is_real
        return cls(
            pad_columns(scores * signs, k),
            pad_columns(singular_values**2 * is_real, k),
            float(centred.squares.sum()),
            centred.unit,
            centred.centring,
            pad_columns(loadings * signs, k),
        )

    def spectrum(self, data: Data) -> Floats:
        return pad_columns(self.solve(data, min(data.source.values.shape)).eigenvalues, data.size)

    def place(self, new: Any, fitted: FittedData) -> Floats:
        rows = fitted.as_points(new)
        if not len(rows):  # then they were not prepared, and may have any width
            return np.empty((0, self.loadings.shape[1]))
        return DenseMatrix(rows, self.centring).times(self.loadings)


@dataclass(frozen=True, slots=True)
class FromDissimilarities:
    """The eigenvectors of `InnerProducts`."""

    points: Floats
    eigenvalues: Floats
    trace: float
    unit: float
    row_means: Floats
    cailliez: float
    lingoes: float

    @classmethod
    def solve(cls, data: Data, k: int, correction: Correction) -> "FromDissimilarities":
        products = InnerProducts.of(data)
        if correction == "lingoes":
            products = products.with_lingoes()
        elif correction == "cailliez":
            products = products.with_cailliez()
        values, vectors = products.leading(min(k, data.size - 1))
        values = np.where(np.abs(values) > NEGLIGIBLE * values[0], values, 0)
        return cls(
            pad_columns(vectors * (axis_signs(vectors) * np.sqrt(values.clip(min=0))), k),
            np.sort(np.append(values, 0))[::-1][:k],  # the constant vector's 0 takes its rank
            products.trace,
            products.unit,
            products.row_means,
            products.cailliez,
            products.lingoes,
        )

    @property
    def constant(self) -> float:
        """That of the correction, in the data's own units."""
        return (self.cailliez + self.lingoes * self.unit) * self.unit

    def spectrum(self, data: Data) -> Floats:
        products = InnerProducts.corrected(data, self.unit, self.cailliez, self.lingoes)
        if not np.allclose(products.row_means, self.row_means, rtol=1e-11, atol=0):
            raise ValueError("data has been changed since it was fitted. Fit it again.")
        return products.spectrum()

    def place(self, new: Any, fitted: FittedData) -> Floats:
        dissimilarities = fitted.measure(new)
        if dissimilarities.max(initial=0) / 1e140 > self.unit:
            raise ValueError("new is out of range: it is too far from the fitted items.")
        dissimilarities = dissimilarities / self.unit
        squares = (dissimilarities + self.cailliez) ** 2 + 2 * self.lingoes
        # An item that is one of the fitted ones is not corrected away from itself.
        twins = np.flatnonzero(dissimilarities.min(axis=1) == 0)
        squares[twins, dissimilarities[twins].argmin(axis=1)] = 0
        return (self.row_means - squares) @ ratio(self.points, 2 * self.eigenvalues)


Solution: TypeAlias = FromPoints | FromDissimilarities


def solve(data: Data, k: int, correction: Correction) -> Solution:
    if data.is_euclidean:
        return FromPoints.solve(data, k)
    return FromDissimilarities.solve(data, k, correction)
