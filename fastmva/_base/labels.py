"""Cluster labels: reading them, whatever their type, and numbering them."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastmva._base.errors import listing
from fastmva._base.names import match_names
from fastmva._base.tables import is_instance_of
from fastmva._base.types import Indices, Names


class Labels(NamedTuple):
    """A partition, in which item i has the label `clusters[codes[i]]`."""

    codes: Indices
    #: The distinct labels: sorted if they can be, and else in order of first appearance.
    clusters: Names
    #: The items' names, if they have any.
    names: Names | None = None


def read_labels(
    labels: Any, count: int | None = None, names: Names | None = None, argument: str = "labels"
) -> Labels:
    """One label for each of `count` items. A Series is matched to the items' `names`."""
    values, missing, own_names = _unwrap(labels, argument)
    order = match_names(names, own_names, argument, "item")
    if order is not None:
        values, missing = values[order], missing[order]
    names = own_names if names is None else names
    if count is not None and len(values) != count:
        raise ValueError(f"{argument} has {len(values):,} entries, for {count:,} items.")
    if len(values) == 0:
        raise ValueError(f"{argument} is empty.")
    if missing.any():
        where = listing("item", np.flatnonzero(missing), names)
        raise ValueError(f"{argument} is missing for {where}. Drop them, or give them a label.")
    return Labels(*_encode(values, argument), names)


def by_first_appearance(labels: NDArray[np.integer[Any]]) -> Indices:
    """The same partition, numbered from 0 in order of first appearance. No label is negative."""
    positions = np.arange(len(labels))
    first = np.full(labels.max() + 1, len(labels))
    np.minimum.at(first, labels, positions)
    leaders = first[labels]
    numbers: Indices = np.cumsum(leaders == positions)[leaders] - 1
    return numbers


def _unwrap(labels: Any, argument: str) -> tuple[NDArray[Any], NDArray[np.bool_], Names | None]:
    """The labels, which of them are missing, and their index."""
    if is_instance_of(labels, "pandas", "Series"):
        return labels.to_numpy(), labels.isna().to_numpy(), labels.index.to_numpy()
    if is_instance_of(labels, "fastmva", "Tree"):
        raise TypeError(f"{argument} must be a sequence of labels, not a Tree. Pass its .cut(k).")
    if isinstance(labels, list | tuple) and not set(map(type, labels)) <= {int, bool}:
        values = np.fromiter(labels, dtype=object)  # NumPy would turn 1 and NaN into text
    else:
        values = np.asarray(labels)
    if values.ndim == 0:
        hint = " Pass its .labels." if hasattr(labels, "labels") else ""
        kind = type(labels).__name__
        raise TypeError(f"{argument} must be a sequence of labels, not {kind}.{hint}")
    if values.shape[1:] not in ((), (1,)):
        raise ValueError(f"{argument} must be one column, but has shape {values.shape}.")
    values = values.reshape(-1)
    is_object = values.dtype == object
    missing = np.fromiter(map(_is_missing, values), bool) if is_object else values != values
    if is_instance_of(labels, "numpy.ma", "MaskedArray"):
        missing |= labels.mask.reshape(-1)
    return values, missing, None


def _is_missing(label: Any) -> bool:
    # pandas' NA is neither equal nor unequal to itself.
    return label is None or type(label).__name__ == "NAType" or bool(label != label)


def _encode(values: NDArray[Any], argument: str) -> tuple[Indices, Names]:
    if values.dtype.kind in "iu" and values.min() >= 0 and values.max() <= 2 * len(values):
        numbers = values.astype(np.int64, copy=False)
        used = np.bincount(numbers) > 0
        return (np.cumsum(used) - 1)[numbers], np.flatnonzero(used)
    if values.dtype != object:
        clusters, codes = np.unique(values, return_inverse=True)
        return codes, clusters
    try:
        distinct = list(dict.fromkeys(values))
    except TypeError as error:
        raise TypeError(f"{argument} must hold one label for each item ({error}).") from None
    with suppress(TypeError):
        distinct = sorted(distinct)
    code_of = {label: code for code, label in enumerate(distinct)}
    codes = np.fromiter(map(code_of.__getitem__, values), np.int64, len(values))
    return codes, np.fromiter(distinct, dtype=object)
