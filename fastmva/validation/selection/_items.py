"""The items that are clustered over and over: reading them, and taking some of them."""

from typing import Any

import numpy as np

from fastmva._base.arguments import read_weights
from fastmva._base.scaling import Scale, column_scales
from fastmva._base.settings import require_memory
from fastmva._base.types import Floats, Indices
from fastmva._native import distance as native
from fastmva._native.distance import Source
from fastmva.distance._condensed import count_pairs
from fastmva.distance._data import Data, read_data


def read_items(data: Any, scale: Scale, metric: Any, options: dict[str, Any]) -> Data:
    """As `read_data`, with a table's columns scaled first."""
    items = read_data(data, metric, options)
    if items.table is None:
        if scale is not False:
            raise ValueError("scale needs a table of numbers, which data is not.")
        return items
    scales = column_scales(items.table, scale, "data")
    values = items.table.values if scales is None else items.table.values / scales
    if items.has_euclidean_entries and options.get("w") is not None:
        # Sums of squares are taken from the points, so those must carry the columns' weights.
        roots = np.sqrt(read_weights(options["w"], "w", values.shape[1], of="column"))
        changed = read_data(((values - values[0]) * roots)[:, roots > 0], "euclidean", {})
    elif scales is not None:
        changed = read_data(values, metric or "euclidean", options)
    else:
        return items
    changed.names = items.names
    return changed


def subset(items: Data, chosen: Indices) -> Data:
    """The `chosen` items, which ascend."""
    source, size = items.source, len(chosen)
    if source.metric is not None:
        return Data(Source(source.values[chosen], size, source.metric), items.argument)
    require_memory(8 * count_pairs(size), f"A sample of {size:,} items", "Use fewer items.")
    condensed = np.empty(count_pairs(size))
    values, starts, end = source.values.reshape(-1), _row_starts(source, chosen), 0
    for k, start in enumerate(starts[:-1], 1):
        condensed[end : (end := end + size - k)] = values[start + chosen[k:]]
    return Data(Source(condensed, size), items.argument)


def between(items: Data, rows: Indices, columns: Indices) -> Floats:
    """The dissimilarities between two sets that have no item in common."""
    source = items.source
    out = np.empty((len(rows), len(columns)))
    if source.metric is not None:
        native.cdist(source.values[rows], source.values[columns], source.metric, out)
    else:
        first, second = np.minimum.outer(rows, columns), np.maximum.outer(rows, columns)
        out[:] = source.values.reshape(-1)[_row_starts(source, first) + second]
    return out


def _row_starts(source: Source, rows: Indices) -> Indices:
    """Where the entry for column 0 would be, among the stored values."""
    return rows * source.size - (0 if source.values.ndim == 2 else rows * (rows + 3) // 2 + 1)
