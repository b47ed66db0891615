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
    if request.has_gaps:
        _refuse_flat(request, CONSTANT)
        return request.kernel("omitting spearman", request.cells)
    request.cells = [_rank(cells) for cells in request.cells]
    return correlation(request)


def chord(request: Request) -> Prepared:
    if request.has_gaps:
        return _pair_by_pair(request, "chord")
    return request.kernel("euclidean", request.in_form("unit", ZERO))


def hellinger(request: Request) -> Prepared:
    request.refuse_negative()
    if request.has_gaps:
        request.cells = [with_stored(cells, np.sqrt(stored(cells))) for cells in request.cells]
        return _pair_by_pair(request, "chord")
    return request.kernel("euclidean", request.in_form("root shares", ZERO))


def chisquare(request: Request) -> Prepared:
    """Between row profiles, each column weighted by the inverse of its share of the total."""
    request.refuse_negative()
    if request.has_gaps:
        _refuse_flat(request, ZERO)
        request.weights = _masses(request.sample())
        return _pair_by_pair(request, "chisquare")
    profiles, masses = request.in_form("shares", ZERO), _masses(request.sample())
    factors = np.sqrt(np.divide(masses.sum(), masses, out=np.zeros_like(masses), where=masses > 0))
    return request.kernel(
        "euclidean",
        [with_stored(rows, stored(rows) * by_column(rows, factors)) for rows in profiles],
    )


def jensenshannon(request: Request) -> Prepared:
    request.refuse_negative()
    if request.has_gaps:
        return _pair_by_pair(request, "jensenshannon")
    if request.is_dense:
        return request.kernel("summarised jensenshannon", request.in_form("entropy", ZERO))
    return request.kernel("jensenshannon", request.in_form("shares", ZERO))


def _masses(sample: Cells) -> Floats:
    """In proportion to the mean of the values that each column has."""
    values = stored(sample)
    gaps = np.isnan(values)
    totals = with_stored(sample, np.where(gaps, 0, values / np.nanmax(values))).sum(axis=0)
    counts = sample.shape[0] - with_stored(sample, gaps).sum(axis=0)
    masses: Floats = totals / np.maximum(counts, 1)
    return masses


def _by_unit_rows(request: Request, form: str, fault: str) -> Prepared:
    """1 - cos is half the squared distance between unit rows. Halving it last is more exact."""
    is_method = request.purpose.is_method
    rows = request.in_form(form, fault, squared_length=0.5 if is_method else 1)
    return request.kernel("sqeuclidean", rows, to_cosine=not is_method)


def _pair_by_pair(request: Request, name: str) -> Prepared:
    """For rows that cannot be centred or scaled once and for all."""
    sizes = _refuse_flat(request, CONSTANT if name == "correlation" else ZERO)
    scaled = [
        with_stored(cells, np.ldexp(stored(cells), by_row(cells, -np.frexp(size)[1])))
        for cells, size in zip(request.cells, sizes, strict=True)
    ]
    return request.kernel(f"omitting {name}", scaled, request.weights)


def _refuse_flat(request: Request, fault: str) -> list[Floats]:
    """Each row's largest magnitude, unless some have the `fault`."""
    sizes = []
    for table, cells in enumerate(request.cells):
        low, high = row_extremes(cells)
        size = np.maximum(high, -low)
        request.refuse_rows(
            table, np.flatnonzero(size == 0 if fault == ZERO else low == high), fault
        )
        sizes.append(np.nan_to_num(size))
    return sizes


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
