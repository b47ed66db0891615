"""What `kmeans` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from fastmva._base.names import read_new_rows
from fastmva._base.results import format_table, to_frame
from fastmva._base.types import Floats, Indices, Names
from fastmva._native import partition as native

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class KMeansResult:
    """A partition by k-means. Sums of squares are weighted, and of the scaled columns.

    Attributes
    ----------
    labels
        Each row's cluster, from 0.
    centers
        Each cluster's mean, in the table's own units.
    sizes
        How many rows each cluster has.
    wss, total_wss
        The sum of squared distances from the centre within each cluster, and their total.
    between_ss
        The sum of squares between the clusters; `total_ss` is this plus `total_wss`.
    f_ratios
        Each column's mean square between the clusters over that within them.
    n_iter, stop_reason
        How many iterations the best start took, and why it stopped.
    n_init, n_best
        How many starts were made, and how many of them reached `total_wss`.
    scales
        What each column was divided by, or None.
    """

    labels: Indices
    centers: Floats
    sizes: Indices
    wss: Floats
    total_wss: float
    between_ss: float
    f_ratios: Floats
    algorithm: str
    n_iter: int
    stop_reason: Literal["converged", "max_iter"]
    n_init: int
    n_best: int
    scales: Floats | None
    names: Names | None
    columns: Names | None

    @property
    def k(self) -> int:
        return len(self.centers)

    @property
    def total_ss(self) -> float:
        return self.total_wss + self.between_ss

    @property
    def converged(self) -> bool:
        return self.stop_reason == "converged"

    def predict(self, new: Any) -> Indices:
        """The cluster whose centre is nearest to each new row. Columns are matched by name."""
        rows = read_new_rows(new, self.columns, self.centers.shape[1], keep_float32=True)
        return nearest_centres(rows, self.centers, self.scales)

    def to_frame(self) -> "pd.DataFrame":
        """Each row's cluster."""
        return to_frame({"cluster": self.labels}, self.names)

    def __repr__(self) -> str:
        columns = range(self.centers.shape[1]) if self.columns is None else self.columns
        cells = np.column_stack([self.sizes.astype(object), self.wss, self.centers])
        share = self.between_ss / self.total_ss if self.total_ss else 0
        ending = "Converged" if self.converged else "Stopped by max_iter"
        return (
            f"k-means ({self.algorithm}): {len(self.labels):,} rows in {self.k:,} clusters\n"
            f"{format_table(cells, None, ['size', 'wss', *columns])}\n"
            f"Within sum of squares {self.total_wss:.7g}; between / total {share:.1%}\n"
            f"{ending} at iteration {self.n_iter}; "
            f"{self.n_best} of {self.n_init} starts reached this"
        )


def nearest_centres(rows: Floats, centres: Floats, scales: Floats | None) -> Indices:
    labels = np.empty(len(rows), np.int64)
    native.nearest_centres(rows, centres, scales, labels)
    return labels
