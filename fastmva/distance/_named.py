"""Dissimilarities and similarities among the items or the variables of a table."""

from typing import Any

import numpy as np

from fastmva._base.arguments import read_choice
from fastmva._base.errors import unknown_choice
from fastmva._base.names import read_names
from fastmva._base.tables import Table
from fastmva._base.types import Floats
from fastmva.distance._binary import COEFFICIENTS, UNBOUNDED, is_packed
from fastmva.distance._cells import is_dense
from fastmva.distance._dissimilarity import Dissimilarity, of_valid_entries
from fastmva.distance._metrics import NAMES, read_metric, read_rows
from fastmva.distance._pairwise import MetricLike
from fastmva.distance._request import Purpose
from fastmva.distance._writing import read_input, write_distances

#: Metrics that are 1 minus a similarity.
COMPLEMENTS = ("correlation", "cosine", "spearman", "tanimoto", "czekanowski", "gower")


def dissimilarity(
    table: Any,
    metric: MetricLike = "euclidean",
    *,
    between: str = "rows",
    names: Any = None,
    **metric_options: Any,
) -> Dissimilarity:
    """The dissimilarities among the rows or the columns of a table, with their names.

    Parameters
    ----------
    table
        An array-like, a pandas or polars frame, or a SciPy sparse array.
    metric
        A name from the manual, or a function of two rows.
    between
        ``"rows"`` compares items, and ``"columns"`` variables.
    names
        The names of what is compared; by default, the frame's.
    **metric_options
        As for `pdist`, with `nan_policy` among them.

    Examples
    --------
    >>> fastmva.dissimilarity([[0, 0], [3, 4]], "manhattan", names=["a", "b"])
    Dissimilarities among 2 items
      a b
    a 0 7
    b 7 0
    """
    read = read_input(table, "table", metric, metric_options)
    name = read_metric(metric)
    items, purpose = _orient(read, between, name, metric_options)
    if names is not None:
        items.names = read_names(names, items.values.shape[0])
    condensed = write_distances([items], metric, metric_options, purpose)
    return (Dissimilarity if name is None else of_valid_entries)(condensed, items.names)


def similarity(table: Any, coefficient: str, *, between: str = "rows", **options: Any) -> Floats:
    """The square matrix of similarities among the rows or the columns of a table.

    Parameters
    ----------
    table
        An array-like, a pandas or polars frame, or a SciPy sparse array.
    coefficient
        On presence and absence: ``"simple_matching"``, ``"sokal_sneath_1"``,
        ``"rogers_tanimoto"``, ``"russell_rao"``, ``"jaccard"``, ``"dice"``, ``"sokal_sneath_2"``,
        ``"kulczynski_1"``, ``"ochiai"``, ``"phi"`` or ``"yule"``. On values: ``"correlation"``,
        ``"cosine"``, ``"spearman"``, ``"tanimoto"``, ``"czekanowski"`` or ``"gower"``.
    between
        ``"rows"`` compares items, and ``"columns"`` variables.
    **options
        As for `pdist`: `w`, `packed`, `nan_policy` and those of gower.

    Examples
    --------
    >>> fastmva.similarity([[1, 1, 0, 0], [1, 0, 0, 0]], "jaccard")
    array([[1. , 0.5],
           [0.5, 1. ]])
    """
    name = coefficient.lower() if isinstance(coefficient, str) else ""
    name = NAMES.get(name, name)
    if name not in (choices := (*COEFFICIENTS, UNBOUNDED, *COMPLEMENTS)):
        raise unknown_choice("coefficient", coefficient, choices)
    items, purpose = _orient(read_rows(table, "table", name, options), between, name, options)
    if name not in COMPLEMENTS:
        return write_distances([items, items], name, options, purpose._replace(is_similarity=True))
    return write_distances([items], name, options, purpose._replace(from_one=True))


def _orient(
    table: Table, between: str, metric: str | None, options: dict[str, Any]
) -> tuple[Table, Purpose]:
    """The table with what is to be compared as its rows."""
    if not table.values.shape[0]:
        raise ValueError("table has no rows.")
    if read_choice(between, "between", ("rows", "columns")) == "rows":
        return table, Purpose(False, ("table", "table"))
    if metric == "gower" or is_packed(options):
        raise ValueError('between must be "rows" for packed bits and for the gower metric.')
    turned: Any = table.values.T
    turned = np.ascontiguousarray(turned) if is_dense(turned) else turned.tocsr()
    return Table(turned, table.columns, table.names), Purpose(False, ("table", "table"), "column")
