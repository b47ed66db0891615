"""Principal components (Pearson 1901; Hotelling 1933)."""

import math
import warnings
from typing import Any

import numpy as np

from fastmva._base.arguments import read_choice, read_count
from fastmva._base.errors import listing, name_of
from fastmva._base.scaling import Scale
from fastmva._base.settings import require_memory
from fastmva._base.tables import Table, is_sparse, read_in_place, read_table
from fastmva._base.types import Floats
from fastmva._native.ordination import scale_columns
from fastmva.distance._square import ROUNDING, looks_like_dissimilarities
from fastmva.ordination._axes import axis_signs, ratio
from fastmva.ordination._centring import centre_dense
from fastmva.ordination._components import Components, TableComponents
from fastmva.ordination._eigen import dense_eigenpairs
from fastmva.ordination._singular import decompose
from fastmva.ordination._sparse import centre_sparse, read_sparse

#: Correlations printed to two decimals are each this far out, at most.
PRINTED_ERROR = 0.005


def pca(table: Any, k: int | None = None, *, scale: Scale = False) -> TableComponents:
    """Principal components of a table, with the conventions of R's ``prcomp``.

    Parameters
    ----------
    table
        An array, a frame or a SciPy sparse matrix, with a row for each item.
    k
        The number of components. By default all: as many as the table's shorter side.
    scale
        True or ``"sd"`` divides each column by its standard deviation, which analyses the
        correlation matrix; ``"range"`` divides it by its range.

    Examples
    --------
    >>> fit = fastmva.pca([[0, 0], [3, 4], [9, 12]], 1)
    >>> fit.loadings.round(9).T, fit.scores.round(3).T
    (array([[0.6, 0.8]]), array([[-6.667, -1.667,  8.333]]))
    >>> fit.inverse_transform(fit.transform([[6, 8]])).round(9)
    array([[6., 8.]])
    """
    read_choice(scale, "scale", (False, True, "sd", "range"))
    sparse = is_sparse(table)
    read = Table(read_sparse(table)) if sparse else read_in_place(table, "table")
    size, width = read.values.shape
    if size < 2:
        raise ValueError("table has only one row, but a variance needs at least 2.")
    k = min(size, width) if k is None else read_count(k, "k", most=min(size, width))
    require_memory(8 * k * (size + width), "The result", "Give a smaller k.", budgeted=False)

    if size == width and not sparse and _holds_dissimilarities(read.values):
        warnings.warn(
            "table looks like a square matrix of dissimilarities, but pca takes its rows as "
            'observations. To map dissimilarities, use classical_mds(table, metric="precomputed").',
            stacklevel=2,
        )

    centred = centre_sparse(read.values, scale) if sparse else centre_dense(read, scale)
    singular_values, loadings, scores, extremes = decompose(centred.matrix, k)
    signs = axis_signs(scores, extremes)
    if centred.unit != 1 or -1 in signs.tolist():
        scale_columns(scores, signs * centred.unit)
    loadings *= signs
    to_sdev = centred.unit / math.sqrt(size - 1)
    return TableComponents(
        singular_values * to_sdev,
        loadings,
        np.sqrt(centred.squares) * to_sdev,
        read.columns,
        scores,
        centred.scales,
        read.names,
        centred.centring,
        centred.unit,
    )


def _holds_dissimilarities(square: Floats) -> bool:
    # The first cell clears most tables, with no pass over the rest.
    if not abs(square[0, 0]) < 10 * ROUNDING * square[0].max():
        return False
    return looks_like_dissimilarities(square.T if square.flags.fnc else square)


def pca_from_covariance(matrix: Any, k: int | None = None) -> Components:
    """Principal components when only the covariance or correlation matrix is known.

    Parameters
    ----------
    matrix
        A symmetric, positive semi-definite array or frame. Negative eigenvalues that rounding its
        correlations to two decimals could explain are taken as 0; larger ones are an error.
    k
        The number of components. By default all.

    Examples
    --------
    >>> fastmva.pca_from_covariance([[1, 0.6], [0.6, 1]])
    Principal components of 2 variables
                          PC1     PC2
    Standard deviation 1.2649 0.63246
    Share of variance     0.8     0.2
    Cumulative share      0.8       1
    Loadings
         PC1     PC2
    0 0.7071  0.7071
    1 0.7071 -0.7071
    """
    table = read_table(matrix, "matrix")
    covariances, deviations = _read_covariances(table)
    k = len(deviations) if k is None else read_count(k, "k", most=len(deviations))
    # The solver keeps the digits of small eigenvalues if the large variances come first.
    order = np.argsort(-deviations, kind="stable")
    variances, vectors = dense_eigenpairs(covariances[np.ix_(order, order)], k)
    loadings = vectors[np.argsort(order)]
    sdev = np.sqrt(variances.clip(min=0))
    return Components(sdev, loadings * axis_signs(loadings), deviations, table.columns)


def _read_covariances(table: Table) -> tuple[Floats, Floats]:
    """The matrix made exactly symmetric, and the roots of its diagonal."""
    values, names = table.values, table.columns
    size = len(values)
    if values.shape != (size, size):
        raise ValueError(f"matrix must be square, but has shape {values.shape}. Is it for pca?")
    variances = values.diagonal()
    if len(bad := np.flatnonzero((variances < 0) | ((variances == 0) & values.any(axis=0)))):
        raise ValueError(
            f"matrix holds no covariances: its diagonal is not positive in "
            f"{listing('column', bad, names)}."
        )
    deviations = np.sqrt(variances)
    correlations = ratio(ratio(values, deviations), deviations[:, None])
    if (asymmetry := np.abs(correlations - correlations.T)).max() > ROUNDING:
        i, j = divmod(int(asymmetry.argmax()), size)
        raise ValueError(
            f"matrix must be symmetric, but has {values[i, j]} and {values[j, i]} for columns "
            f"{name_of(i, names)} and {name_of(j, names)}."
        )
    try:
        # Independent errors of that size move no eigenvalue by more than about this.
        np.linalg.cholesky(correlations + 2 * PRINTED_ERROR * math.sqrt(size) * np.eye(size))
    except np.linalg.LinAlgError:
        raise ValueError(
            "matrix has negative eigenvalues, so no table has these covariances. "
            "Check its entries, and that all came from the same rows."
        ) from None
    return values / 2 + values.T / 2, deviations
