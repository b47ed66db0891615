"""Metrics on the shapes of rows: their directions, their ranks or their shares."""

import numpy as np

from fastmva._base.types import Floats
from fastmva.distance._cells import (
    Cells,
    by_column,
    by_row,
    is_dense,
    row_extremes,
    stack,
    stored,
    to_sparse,
    with_stored,
)
from fastmva.distance._request import Prepared, Request

ZERO = "is all zero"
CONSTANT = "is constant"
#: A sparse table is ranked in dense blocks of about this many cells.
BLOCK_CELLS = 1 << 20


def cosine(request: Request) -> Prepared:
    if request.has_gaps:
        return _pair_by_pair(request, "cosine")
    return _by_unit_rows(request, "unit", ZERO)


def correlation(request: Request) -> Prepared:
    if request.has_gaps or not request.is_dense:
        return _pair_by_pair(request, "correlation")
    return _by_unit_rows(request, "centred", CONSTANT)


def spearman(request: Request) -> Prepared:
    request.cells = [_rank(cells) for cells in request.cells]
    return correlation(request)


def chord(request: Request) -> Prepared:
    return request.kernel("euclidean", request.in_form("unit", ZERO))


def hellinger(request: Request) -> Prepared:
    return request.kernel("euclidean", _shares(request, "root shares"))


def chisquare(request: Request) -> Prepared:
    """Between row profiles, each column weighted by the inverse of its share of the total."""
    profiles, sample = _shares(request, "shares"), request.sample()
    totals = with_stored(sample, stored(sample) / stored(sample).max()).sum(axis=0)
    factors = np.sqrt(np.divide(totals.sum(), totals, out=np.zeros_like(totals), where=totals > 0))
    return request.kernel(
        "euclidean",
        [with_stored(rows, stored(rows) * by_column(rows, factors)) for rows in profiles],
    )


def jensenshannon(request: Request) -> Prepared:
    if request.is_dense:
        return request.kernel("summarised jensenshannon", _shares(request, "entropy"))
    return request.kernel("jensenshannon", _shares(request, "shares"))


def _shares(request: Request, form: str) -> list[Cells]:
    request.refuse_negative()
    return request.in_form(form, ZERO)


def _by_unit_rows(request: Request, form: str, fault: str) -> Prepared:
    """1 - cos is half the squared distance between unit rows. Halving it last is more exact."""
    is_method = request.purpose.is_method
    rows = request.in_form(form, fault, squared_length=0.5 if is_method else 1)
    return request.kernel("sqeuclidean", rows, to_cosine=not is_method)


def _pair_by_pair(request: Request, name: str) -> Prepared:
    """For rows that cannot be centred or scaled once and for all."""
    scaled = []
    for table, cells in enumerate(request.cells):
        low, high = row_extremes(cells)
        sizes = np.maximum(high, -low)
        flat, fault = (sizes == 0, ZERO) if name == "cosine" else (low == high, CONSTANT)
        request.refuse_rows(table, np.flatnonzero(flat), fault)
        exponents = np.frexp(np.nan_to_num(sizes))[1]
        scaled.append(with_stored(cells, np.ldexp(stored(cells), by_row(cells, -exponents))))
    return request.kernel(f"omitting {name}", scaled, request.weights)


def _rank(cells: Cells) -> Cells:
    """Ranks within each row, ties averaged. In a sparse table they count from that of zero."""
    from scipy.stats import rankdata

    if is_dense(cells):
        return np.ascontiguousarray(rankdata(cells, axis=1), dtype=np.float64)

    def from_zero(block: Floats) -> Cells:
        ranks = _rank(block)
        return to_sparse(ranks - np.where(block == 0, ranks, 0).max(axis=1, keepdims=True))

    rows, columns = cells.shape
    step = BLOCK_CELLS // columns + 1
    return stack([from_zero(cells[at : at + step].toarray()) for at in range(0, rows, step)])
