"""The `data` argument: a table with a metric, a condensed vector or a square matrix."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastmva._base.errors import SHOWN, first_few, name_of
from fastmva._base.settings import require_memory
from fastmva._base.tables import Table, check_table, read_numbers
from fastmva._base.types import Floats, Names
from fastmva._native import distance as native
from fastmva._native.distance import Source
from fastmva.distance._cells import is_dense
from fastmva.distance._condensed import count_items, count_pairs, upper_rows
from fastmva.distance._dissimilarity import Dissimilarity
from fastmva.distance._metrics import PLAIN, is_special, omits, prepare, read_metric
from fastmva.distance._mixed import MixedTable
from fastmva.distance._request import Purpose
from fastmva.distance._square import align_square, looks_like_dissimilarities, read_square
from fastmva.distance._writing import NO_OVERLAP, read_input, write_distances

T = TypeVar("T")
#: Bad entries are sought in this many rows at a time.
SEARCHED_ROWS = 64
EUCLIDEAN = PLAIN["euclidean"]


@dataclass(slots=True)
class Data:
    """Items and the source of their dissimilarities, whose entries the kernels check."""

    source: Source
    argument: str
    names: Names | None = None
    #: The observations, as the user gave them; None unless they are a dense table of numbers.
    table: Table | None = None
    #: Whether a function measured the rows, which leaves `source` a matrix.
    is_called: bool = False

    @property
    def size(self) -> int:
        return self.source.size

    @property
    def is_from_rows(self) -> bool:
        """Whether the user gave observations, and not dissimilarities."""
        return self.is_called or self.source.metric is not None

    @property
    def is_euclidean(self) -> bool:
        """Whether `source.values` are points, and the entries the plain distances between them."""
        metric = self.source.metric
        return metric is not None and metric.name == "euclidean" and metric.weights is None

    @property
    def has_euclidean_entries(self) -> bool:
        """Whether the entries are Euclidean, though the points may be sparse or have weights."""
        metric = self.source.metric
        return metric is not None and metric.name.removeprefix("sparse ") == "euclidean"

    def run(self, kernel: Callable[..., T], *arguments: Any) -> T:
        """Call `kernel(source, *arguments)`; if it meets a bad entry, say which."""
        try:
            return kernel(self.source, *arguments)
        except ArithmeticError as error:
            raise self.bad_entries(str(error)) from None

    def condensed(self) -> Floats:
        """Every entry, unchecked. This may be the user's own array."""
        values = self.source.values
        if values.ndim == 1 and values.dtype == np.float64:
            return values
        count = count_pairs(self.size)
        require_memory(8 * count, f"The matrix of {self.size:,} items", "Use fewer items.")
        out = np.empty(count)
        native.pdist(self.source, out)
        return out

    def bad_entries(self, otherwise: str = "its values are too large") -> ValueError:
        """The error that names the first few negative, infinite or missing entries."""
        found: list[str] = []
        for i, row in enumerate(self._upper_rows()):
            for k in np.flatnonzero(~((row >= 0) & (row < np.inf)))[:SHOWN]:
                pair = f"{name_of(i, self.names)} and {name_of(i + 1 + k, self.names)}"
                found.append(f"{row[k]} between items {pair}")
            if len(found) >= SHOWN:
                break
        if not found:
            return ValueError(f"{self.argument} is out of range: {otherwise}. Rescale it.")
        is_undefined = self.source.metric is not None and found[0].startswith("nan")
        cause = f": {NO_OVERLAP}" if is_undefined else ""
        return ValueError(
            f"Dissimilarities must be finite and not negative, but {self.argument} gives "
            f"{first_few(found[:SHOWN])}{cause}. Mend or drop those items."
        )

    def _upper_rows(self) -> Iterator[NDArray[Any]]:
        values, metric, size = self.source.values, self.source.metric, self.size
        if metric is not None:
            for top in range(0, size - 1, SEARCHED_ROWS):
                rows = values[top : top + SEARCHED_ROWS]
                block = np.empty((len(rows), size - top))
                native.cdist(rows, values[top:], metric, block)
                yield from (row[r + 1 :] for r, row in enumerate(block))
        elif values.ndim == 2:
            yield from (row[i + 1 :] for i, row in enumerate(values))
        else:
            yield from upper_rows(values, size)


def read_data(data: Any, metric: Any, options: dict[str, Any], argument: str = "data") -> Data:
    """Read what a method was given as `data`, `metric` and `**metric_options`."""
    is_usual = type(data) is np.ndarray and data.ndim == 2 and metric is None and not options
    if is_usual:  # the commonest call, briefly
        rows = native.plain_rows(data, EUCLIDEAN)
        if rows is not None and len(rows) != rows.shape[1]:
            table = check_table(Table(rows), argument)
            return Data(Source(rows, len(rows), EUCLIDEAN), argument, None, table)
    if isinstance(data, Dissimilarity):
        return _from_matrix(Table(data.condensed), options, argument, data.names)
    if isinstance(metric, str) and metric == "precomputed":
        if isinstance(data, np.ndarray) and data.flags.fnc:
            data = data.T  # the same matrix, if it is a valid one, and needs no copy
        return _from_matrix(read_numbers(data, argument, keep_float32=True), options, argument)

    name = "euclidean" if metric is None else read_metric(metric)
    is_plain = (name is not None and not is_special(data, name, options)) or is_condensed(data)
    if is_plain:
        table = read_numbers(data, argument, keep_float32=True)
        if table.values.ndim == 1:
            return _from_matrix(table, options, argument)
    else:
        table = read_input(data, argument, name or metric, options)
    if metric is None and looks_like_dissimilarities(table.values):
        raise ValueError(
            f"{argument} looks like a square matrix of dissimilarities. If it is one, pass "
            'metric="precomputed"; if its rows are observations, pass metric="euclidean".'
        )
    if is_plain:
        table.values = table.values.astype(np.float64, copy=False)
        check_table(table, argument, missing=omits(options))
    elif not table.values.shape[0]:
        raise ValueError(f"{argument} has no rows.")

    purpose = Purpose(arguments=(argument,))
    if name is None:
        condensed = write_distances([table], metric, options, purpose)
        return Data(Source(condensed, len(table.values)), argument, table.names, is_called=True)
    kernel, (rows,) = prepare([table], name, options, purpose)
    numbers = table if is_plain or _holds_numbers(table) else None
    return Data(Source(rows, len(rows), kernel), argument, table.names, numbers)


def _from_matrix(
    table: Table, options: dict[str, Any], argument: str, names: Names | None = None
) -> Data:
    values = table.values
    if options:
        raise TypeError(
            f"{argument} holds dissimilarities, so the option {next(iter(options))!r} "
            "has no metric to go to."
        )
    if values.ndim == 1:
        return Data(Source(values, count_items(values, argument)), argument, names)
    table = align_square(table, argument)
    return Data(Source(read_square(table, argument), len(values)), argument, table.names)


def is_condensed(data: Any) -> bool:
    if isinstance(data, Dissimilarity):
        return True
    return len(data.shape if hasattr(data, "shape") else np.array(data, dtype=object).shape) == 1


def _holds_numbers(table: Table) -> bool:
    if isinstance(table, MixedTable):
        return all(part.levels is None for part in table.parts)
    return is_dense(table.values) and table.values.dtype.kind == "b"
