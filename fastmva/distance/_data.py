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
from fastmva.distance._condensed import count_items, count_pairs
from fastmva.distance._dissimilarity import Dissimilarity
from fastmva.distance._metrics import prepare
from fastmva.distance._square import align_square, looks_like_dissimilarities, read_square

T = TypeVar("T")


@dataclass(slots=True)
class Data:
    """Items and the source of their dissimilarities, whose entries the kernels check."""

    source: Source
    argument: str
    names: Names | None = None
    #: The observations, as the user gave them; None for a matrix.
    table: Table | None = None

    @property
    def size(self) -> int:
        return self.source.size

    @property
    def is_euclidean(self) -> bool:
        """Whether `source.values` are points, and the entries the distances between them."""
        return self.source.metric is not None and self.source.metric.name == "euclidean"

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
        return ValueError(
            f"Dissimilarities must be finite and not negative, but {self.argument} gives "
            f"{first_few(found[:SHOWN])}. Mend or drop those items."
        )

    def _upper_rows(self) -> Iterator[NDArray[Any]]:
        values, metric, size = self.source.values, self.source.metric, self.size
        for i in range(size - 1):
            if metric is not None:
                row = np.empty(size - i - 1)
                native.cdist(values[i : i + 1], values[i + 1 :], metric, row)
                yield row
            elif values.ndim == 2:
                yield values[i, i + 1 :]
            else:
                yield values[count_pairs(size) - count_pairs(size - i) :][: size - i - 1]


def read_data(data: Any, metric: Any, options: dict[str, Any], argument: str = "data") -> Data:
    """Read what a method was given as `data`, `metric` and `**metric_options`."""
    precomputed = isinstance(metric, str) and metric == "precomputed"
    if precomputed and isinstance(data, np.ndarray) and data.flags.fnc:
        data = data.T  # the same matrix, if it is a valid one, and needs no copy
    names = None
    if isinstance(data, Dissimilarity):
        data, names = data.condensed, data.names
    table = read_numbers(data, argument, keep_float32=True)
    values = table.values
    if values.ndim == 1 or precomputed:
        if options:
            raise TypeError(
                f"{argument} holds dissimilarities, so the option {next(iter(options))!r} "
                "has no metric to go to."
            )
        if values.ndim == 1:
            return Data(Source(values, count_items(values, argument)), argument, names)
        table = align_square(table, argument)
        return Data(Source(read_square(table, argument), len(values)), argument, table.names)

    if metric is None and looks_like_dissimilarities(values):
        raise ValueError(
            f"{argument} looks like a square matrix of dissimilarities. If it is one, pass "
            'metric="precomputed"; if its rows are observations, pass metric="euclidean".'
        )
    table.values = values.astype(np.float64, copy=False)
    table = check_table(table, argument)
    kernel, (rows,) = prepare([table], "euclidean" if metric is None else metric, options)
    return Data(Source(rows, len(rows), kernel), argument, table.names, table)
