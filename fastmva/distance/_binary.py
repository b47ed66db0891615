"""Coefficients of presence and absence. Any value but zero means present."""

from typing import Any

import numpy as np

from fastmva._base.arguments import read_count
from fastmva._base.tables import Table
from fastmva._native import distance as native
from fastmva.distance._cells import row_extremes, stored, with_stored
from fastmva.distance._request import Prepared, Request

COEFFICIENTS = (
    "simple_matching",
    "sokal_sneath_1",
    "rogers_tanimoto",
    "russell_rao",
    "jaccard",
    "dice",
    "sokal_sneath_2",
    "ochiai",
    "phi",
    "yule",
)
#: This one has no upper bound, and so gives no dissimilarity.
UNBOUNDED = "kulczynski_1"
#: Metrics on real values, and the coefficient that each comes to on bits.
ON_BITS = {"hamming": "simple_matching", "tanimoto": "jaccard"}


def is_packed(options: dict[str, Any]) -> bool:
    return options.get("packed", False) is not False and options["packed"] is not None


def read_packed(data: Any, argument: str) -> Table:
    cells = np.asarray(data)
    if cells.dtype != np.uint8 or cells.ndim != 2 or not cells.shape[1]:
        raise TypeError(
            f"With packed, {argument} must be a 2-D array of uint8 as np.packbits(rows, axis=1) "
            f"gives, not one of {cells.dtype} and shape {cells.shape}."
        )
    return Table(np.ascontiguousarray(cells))


def real_or_bits(request: Request) -> Prepared:
    if any(cells.dtype.kind == "f" for cells in request.cells) or request.weights is not None:
        request.cells = [cells.astype(np.float64, copy=False) for cells in request.cells]
        return request.termwise(request.metric)
    return _on_bits(request, ON_BITS[request.metric])


def coefficient(request: Request) -> Prepared:
    name = f"similarity {request.metric}" if request.purpose.is_similarity else request.metric
    if request.is_dense and request.weights is None and not request.has_gaps:
        return _on_bits(request, name)
    tables = [
        with_stored(cells, np.sign(np.abs(stored(cells), dtype=np.float64)))
        for cells in request.cells
    ]
    if request.metric == "phi":
        for table, cells in enumerate(tables):
            _refuse_constant(request, table, np.equal(*row_extremes(cells)))
    return request.kernel(f"binary {name}", tables, request.weights)


def _on_bits(request: Request, name: str) -> Prepared:
    packed = is_packed(request.options)
    bits = _count_bits(request) if packed else request.cells[0].shape[1]
    tables = [
        native.pack(cells if packed else cells.astype(bool, copy=False), packed)
        for cells in request.cells
    ]
    if request.metric == "phi":
        for table, words in enumerate(tables):
            _refuse_constant(request, table, (words[:, -1] == 0) | (words[:, -1] == bits))
    return request.kernel(f"packed {name}", tables, p=bits)


def _refuse_constant(request: Request, table: int, is_constant: Any) -> None:
    request.refuse_rows(table, np.flatnonzero(is_constant), "is all present or all absent")


def _count_bits(request: Request) -> int:
    """How many bits of a packed row are not padding."""
    given, room = request.options["packed"], 8 * request.cells[0].shape[1]
    if given is True:
        return int(room)
    bits = read_count(given, "packed", least=room - 7, most=room)
    last = np.bitwise_or.reduce(np.concatenate([cells[:, -1] for cells in request.cells]))
    if np.bitwise_count(last) > 8 - (room - bits):
        raise ValueError(f"packed is {bits}, but more bits than that are in use.")
    return bits
