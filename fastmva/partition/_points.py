"""The tables that k-means takes. float32 stays float32."""

from typing import Any

from fastmva._base.tables import Table, read_table
from fastmva.distance._square import looks_like_dissimilarities


def read_points(table: Any) -> Table:
    """A `Table` has been read already, and is taken on trust."""
    if isinstance(table, Table):
        return table
    rows = read_table(table, keep_float32=True)
    if looks_like_dissimilarities(rows.values):
        raise ValueError(
            "table looks like a square matrix of dissimilarities, which have no means. If it is "
            'one, use kmedoids with metric="precomputed"; if its rows are observations, use '
            "estimators.KMeans."
        )
    return rows
