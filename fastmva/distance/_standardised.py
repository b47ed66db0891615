"""Euclidean distances after the columns are standardised, or whitened."""

import numpy as np

from fastmva._base.errors import listing
from fastmva._base.settings import require_memory
from fastmva._base.tables import read_table
from fastmva._base.types import Floats
from fastmva._native import distance as native
from fastmva.distance._cells import Cells, in_units, is_dense, rows_with, stored
from fastmva.distance._request import Prepared, Request


def seuclidean(request: Request) -> Prepared:
    if (given := request.options.get("V")) is None:
        _, units = _standardisation(request, request.sample())
    else:
        variances = read_table(given, "V").values
        if variances.shape != (request.cells[0].shape[1], 1) or variances.min() <= 0:
            raise ValueError("V must hold one positive variance for each column.")
        units = np.sqrt(variances[:, 0])
    is_plain = request.is_dense and not (request.purpose.is_method or request.has_gaps)
    if is_plain and all(1e-100 < unit < 1e100 for unit in units.tolist()):
        return request.kernel("euclidean", request.cells, 1 / (units * units))
    request.cells = request.in_units(units)
    return request.termwise("euclidean")


def mahalanobis(request: Request) -> Prepared:
    """Euclidean between the rows times a root of VI."""
    columns, sample = request.cells[0].shape[1], request.sample()
    if (given := request.options.get("VI")) is None:
        origins, units = _standardisation(request, sample)
        root = _whitening(request, in_units(sample, origins, units))
    else:
        origins, units = native.deviations(sample)[0], np.ones(columns)
        root = _root_of(read_table(given, "VI").values, columns)
    if request.has_gaps or not request.is_dense:
        name = "omitting euclidean" if request.has_gaps else "euclidean"
        return request.kernel(name, request.in_units(units), root=root)
    root /= units[:, None]
    whitened = [native.whiten(cells, origins, root) for cells in request.cells]
    return request.kernel("euclidean", whitened)


def _whitening(request: Request, sample: Cells) -> Floats:
    """A root of the inverse covariance matrix of the rows that have no gaps."""
    if request.has_gaps:
        gappy = rows_with(sample, np.isnan(stored(sample)))
        sample = sample[np.setdiff1d(np.arange(sample.shape[0]), gappy)]
    count, columns = sample.shape
    if count <= columns:
        items = "items without missing values" if request.has_gaps else "items"
        cause = f"{count} {items} are too few for {columns} variables"
    elif (root := native.matrix_root(_covariances(sample), True)) is not None:
        return root
    else:
        cause = "a column depends on the others"
    raise ValueError(
        f"The covariance matrix of {request.purpose.arguments[0]} is singular: {cause}. "
        "Drop some variables, or give VI."
    )


def _covariances(sample: Cells) -> Floats:
    """This overwrites a dense sample."""
    count, columns = sample.shape
    require_memory(32 * columns**2, f"Whitening {columns:,} variables", "Use fewer of them.")
    if is_dense(sample):
        sample -= np.full(count, 1 / count).dot(sample)
        sums: Floats = sample.T.dot(sample)
    else:
        # Little cancels, for each column was moved until its range reached 0.
        totals = sample.sum(axis=0)
        sums = (sample.T @ sample).toarray(order="C") - np.outer(totals, totals / count)
    sums /= count - 1
    return sums


def _root_of(matrix: Floats, columns: int) -> Floats:
    if matrix.shape != (columns, columns):
        raise ValueError(f"VI must have shape {(columns, columns)}, not {matrix.shape}.")
    if (root := native.matrix_root(matrix, False)) is None:
        raise ValueError("VI must be positive semi-definite, as an inverse covariance matrix is.")
    return root


def _standardisation(request: Request, sample: Cells) -> tuple[Floats, Floats]:
    """The columns' origins and standard deviations."""
    origins, deviations = native.deviations(sample)
    if np.count_nonzero(deviations) < len(deviations):
        noun = "column" if request.purpose.item == "row" else "row"
        constant = listing(noun, np.flatnonzero(deviations == 0), request.tables[0].columns)
        raise ValueError(
            f"{request.purpose.arguments[0]} is constant in {constant}, which the "
            f"{request.metric} metric cannot scale. Drop it."
        )
    return origins, deviations
