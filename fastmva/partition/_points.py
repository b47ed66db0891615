"""The tables that k-means takes, to fit or to predict. float32 stays float32."""

from typing import Any

from fastmva._base.names import in_column_order, require_width
from fastmva._base.settings import require_memory
from fastmva._base.tables import Table, is_instance_of, is_sparse, read_table
from fastmva._base.types import Floats, Names
from fastmva.distance._square import looks_like_dissimilarities


def read_points(table: Any) -> Table:
    """A `Table` has been read already, and is taken on trust."""
    if isinstance(table, Table):
        return table
    rows = read_table(densified(table, "table"), keep_float32=True)
    if looks_like_dissimilarities(rows.values):
        raise ValueError(
            "table looks like a square matrix of dissimilarities, which have no means. If it is "
            'one, use kmedoids with metric="precomputed"; if its rows are observations, use '
            "estimators.KMeans."
        )
    return rows


def read_new_points(new: Any, columns: Names | None, count: int) -> Floats:
    """Rows with the `count` columns of a fit, in its order."""
    new = in_column_order(as_one_row(densified(new, "new"), count), columns)
    values = read_table(new, "new", empty=True, keep_float32=True).values
    is_column = values.shape[1] == 1
    require_width(values.shape[1], count, hint=is_column * " Give one item as a table of one row.")
    return values


def as_one_row(new: Any, count: int) -> Any:
    """A Series cannot be a column of new items if the fit had several, so it is one item."""
    return new.to_frame().T if count > 1 and is_instance_of(new, "pandas", "Series") else new


def densified(table: Any, argument: str) -> Any:
    if not is_sparse(table):
        return table
    needed = 8 * table.shape[0] * table.shape[-1]
    require_memory(needed, f"A dense copy of {argument}", "Reduce its columns with pca first.")
    return table.toarray(order="C")
