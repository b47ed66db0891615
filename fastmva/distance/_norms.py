"""Metrics on the differences between rows, some of them after the columns are rescaled."""

import math

import numpy as np

from fastmva._base.arguments import read_number
from fastmva._base.errors import listing
from fastmva._base.tables import read_table
from fastmva._base.types import Floats
from fastmva._native import distance as native
from fastmva.distance._cells import Cells, by_column, stack, stored, with_stored
from fastmva.distance._request import Prepared, Request

MINKOWSKI_CASES = {1: "cityblock", 2: "euclidean", math.inf: "chebyshev"}
#: Rescaling a column keeps its differences within 1e-12 if none is under this share of its range.
FINEST_SAFE_GAP = 2.0**-11
#: An eigenvalue below this share of the largest, for each column, may be rounding.
NOISE = 8 * np.finfo(np.float64).eps


def termwise(request: Request) -> Prepared:
    return request.termwise(request.metric)


def czekanowski(request: Request) -> Prepared:
    request.refuse_negative()
    return request.termwise("braycurtis")


def minkowski(request: Request) -> Prepared:
    name, p = read_power(request.options.get("p", 2))
    return euclidean(request) if name == "euclidean" else request.termwise(name, p)


def read_power(given: object) -> tuple[str, float]:
    """The kernel for Minkowski's p, and p."""
    p = read_number(given, "p", least=0)
    if p == 0:
        raise ValueError("p must be greater than 0.")
    return MINKOWSKI_CASES.get(p, "minkowski"), p


def euclidean(request: Request) -> Prepared:
    weights, first = request.weights, request.cells[0]
    if (
        weights is not None
        and request.purpose.is_method
        and request.is_dense
        and not request.has_gaps
    ):
        with np.errstate(over="ignore", invalid="ignore"):
            gaps = np.diff(np.sort(first, axis=0), axis=0)
            ranges = gaps.sum(axis=0)
            is_safe = ((gaps == 0) | (gaps >= FINEST_SAFE_GAP * ranges)).all()
            is_safe &= np.isfinite(ranges * np.sqrt(weights)).all()
        if is_safe:
            return request.kernel("euclidean", _rescale(request, 1 / np.sqrt(weights)))
    return request.termwise("euclidean")


def seuclidean(request: Request) -> Prepared:
    if (given := request.options.get("V")) is None:
        _, units = _standardisation(request)
    else:
        variances = read_table(given, "V").values
        if variances.shape != (request.cells[0].shape[1], 1) or variances.min() <= 0:
            raise ValueError("V must hold one positive variance for each column.")
        units = np.sqrt(variances[:, 0])
    is_plain = request.is_dense and not (request.purpose.is_method or request.has_gaps)
    if is_plain and all(1e-100 < unit < 1e100 for unit in units.tolist()):
        return request.kernel("euclidean", request.cells, units**-2)
    request.cells = _rescale(request, units)
    return request.termwise("euclidean")


def mahalanobis(request: Request) -> Prepared:
    """Euclidean between rows times a root of VI, which is found at a unit diagonal."""
    if (given := request.options.get("VI")) is None:
        origins, units = _standardisation(request)
        scores = (stack(request.cells) - origins) / units
        sample = scores[: len(request.cells[0])] if request.purpose.is_method else scores
        root = _whitening(sample, request.purpose.arguments[0])
    else:
        units, root = _root_of(read_table(given, "VI").values, request.cells[0].shape[1])
        scores = stack(_rescale(request, units))
    # Unlike BLAS, einsum gives equal rows equal bits.
    rows, first = np.einsum("ij,jk->ik", scores, root, order="C"), len(request.cells[0])
    return request.kernel("euclidean", [rows[:first], rows[first:]][: len(request.cells)])


def _whitening(scores: Floats, argument: str) -> Floats:
    count, columns = scores.shape
    cause = f"{count} items are too few for {columns} variables"
    if count > columns:
        centred = scores - np.add.reduce(scores) / count
        eigenvalues, axes = np.linalg.eigh(centred.T @ centred)
        if eigenvalues[0] > NOISE * columns * eigenvalues[-1]:
            root: Floats = axes * np.sqrt((count - 1) / eigenvalues)
            return root
        cause = "a column depends on the others"
    raise ValueError(
        f"The covariance matrix of {argument} is singular: {cause}. "
        "Drop some variables, or give VI."
    )


def _root_of(matrix: Floats, columns: int) -> tuple[Floats, Floats]:
    if matrix.shape != (columns, columns):
        raise ValueError(f"VI must have shape {(columns, columns)}, not {matrix.shape}.")
    diagonal = np.abs(matrix.diagonal())
    units = 1 / np.sqrt(np.where(diagonal > 0, diagonal, 1))
    scaled = matrix * units * units[:, None]
    eigenvalues, axes = np.linalg.eigh((scaled + scaled.T) / 2)
    noise = NOISE * columns * eigenvalues[-1]
    if eigenvalues[0] < -1000 * noise:  # an inverse brings its own rounding
        raise ValueError("VI must be positive semi-definite, as an inverse covariance matrix is.")
    return units, axes * np.sqrt(np.where(eigenvalues > noise, eigenvalues, 0))


def _rescale(request: Request, units: Floats) -> list[Cells]:
    """The tables in those units, each column moved as near to 0 as keeps its zeros."""
    origins, _ = native.deviations(request.sample() if request.is_dense else stack(request.cells))
    return [
        with_stored(cells, (stored(cells) - by_column(cells, origins)) / by_column(cells, units))
        for cells in request.cells
    ]


def _standardisation(request: Request) -> tuple[Floats, Floats]:
    """The columns' origins and standard deviations."""
    origins, deviations = native.deviations(request.sample())
    if np.count_nonzero(deviations) < len(deviations):
        noun = "column" if request.purpose.item == "row" else "row"
        constant = listing(noun, np.flatnonzero(deviations == 0), request.tables[0].columns)
        raise ValueError(
            f"{request.purpose.arguments[0]} is constant in {constant}, which the "
            f"{request.metric} metric cannot scale. Drop it."
        )
    return origins, deviations
