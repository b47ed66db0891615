"""A hierarchy of clusters, with the names of its items."""

from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastmva._base.arguments import read_count, read_number
from fastmva._base.names import match_names, read_names
from fastmva._base.results import to_frame
from fastmva._base.types import Floats, Indices, Names
from fastmva._native import trees as native
from fastmva.distance._data import Data, is_condensed, read_data
from fastmva.hierarchy._cophenetic import correlate
from fastmva.hierarchy._cuts import cut_at_heights, cut_into, read_cluster_counts, read_heights
from fastmva.hierarchy._matrix import (
    read_linkage,
    require_finite_heights,
    require_same_items,
    swap_children,
)
from fastmva.hierarchy._ordering import optimal_swaps

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Tree:
    """What `hclust` and `diana` return. ``np.asarray(tree)`` is SciPy's linkage matrix.

    Parameters
    ----------
    Z
        A linkage matrix, which is checked and copied.
    names
        A name for each item.
    method
        What built the tree, such as ``"ward"``.
    metric, metric_options
        What measured its items, if they were rows of a table.
    size, up_to
        For a partial tree: the number of items, and the height up to which Z has every merge.

    Attributes
    ----------
    linkage
        A row for each merge: its two nodes, its height and its number of items. Items are nodes 0
        to ``size - 1``, and row r makes node ``size + r``.
    names, method, metric, metric_options, size, up_to
        As above; `up_to` is None if the tree is whole.

    Examples
    --------
    >>> tree = fastmva.Tree([[0, 2, 1, 2], [1, 3, 4, 3]], names=["ash", "elm", "red oak"])
    >>> tree.cut(2)
    array([0, 1, 0])
    >>> tree.to_newick()
    "(elm:4,(ash:1,'red oak':1):3);"
    """

    linkage: Floats
    names: Names | None
    method: str | None
    metric: Any
    metric_options: dict[str, Any]
    size: int
    up_to: float | None

    def __init__(
        self,
        Z: ArrayLike,
        names: Any = None,
        *,
        method: str | None = None,
        metric: Any = None,
        metric_options: dict[str, Any] | None = None,
        size: int | None = None,
        up_to: float | None = None,
    ) -> None:
        size = None if size is None else read_count(size, "size", most=2**32)
        linkage = read_linkage(Z, size).copy()
        size = size or len(linkage) + 1
        if len(linkage) == size - 1:
            up_to = None
        elif up_to is None:
            raise ValueError(f"Z has too few rows for {size:,} items. A partial tree needs up_to.")
        else:
            up_to = read_number(up_to, "up_to", least=linkage[:, 2].max(initial=0))
        names = read_names(names, size)
        vars(self).update(linkage=linkage, names=names, method=method, size=size, up_to=up_to)
        vars(self).update(metric=metric, metric_options=deepcopy(metric_options or {}))

    @property
    def heights(self) -> Floats:
        """The height of each merge."""
        return self.linkage[:, 2]

    @property
    def order(self) -> Indices:
        """The items, as a dendrogram shows them from left to right."""
        order = np.empty(self.size, np.int64)
        native.leaf_order(self._whole("The order of the leaves"), order)
        return order

    @property
    def coefficient(self) -> float:
        """The agglomerative coefficient or, from `diana`, the divisive one.

        It is the items' mean of 1 - (the height of its first merge) / (the greatest height), and 0
        if no height is positive.
        """
        Z = self._whole("The coefficient")
        require_finite_heights(Z, "The coefficient")
        if not self.heights.any():
            return 0.0
        leaves_joined = (Z[:, :2] < self.size).sum(axis=1)
        return float(leaves_joined @ (1 - self.heights / self.heights.max())) / self.size

    @property
    def sse_increases(self) -> Floats:
        """What each merge of a Ward tree adds to the sum of squares within clusters."""
        if self.method != "ward":
            raise ValueError(
                f"Only Ward's heights give sums of squares, and this tree's method is "
                f'{self.method!r}. If Z is Ward\'s, use Tree(Z, method="ward").'
            )
        return self.heights * (self.heights / 2)

    def cut(self, k: ArrayLike | None = None, *, height: ArrayLike | None = None) -> Indices:
        """Each item's cluster, numbered from 0 by first appearance.

        Parameters
        ----------
        k
            Gives exactly this many clusters, by undoing the last k - 1 merges.
        height
            Keeps the merges at or below this height, except any that holds a higher one.

        Returns
        -------
        ndarray
            A label for each item; a column of them for each cut, if given a sequence.

        Examples
        --------
        >>> fastmva.Tree([[0, 2, 1, 2], [1, 3, 4, 3]]).cut(height=[0.5, 1, 4]).T
        array([[0, 1, 2],
               [0, 1, 0],
               [0, 0, 0]])
        """
        Z, size = self.linkage, self.size
        if (k is None) == (height is None):
            raise ValueError("Give either k or height, and not both.")
        if height is None:
            counts = read_cluster_counts(k, "k", size)
            if (counts < size - len(Z)).any():
                raise self._too_short(f"A cut into k={counts.min():.0f}")
            labels = cut_into(Z, size, counts, np.arange(len(Z), dtype=np.float64))
        else:
            heights = read_heights(height)
            if self.up_to is not None and (heights > self.up_to).any():
                raise self._too_short(f"A cut at height {heights.max()}")
            labels = cut_at_heights(Z, size, heights)
        return labels if np.ndim(height if k is None else k) else labels[:, 0]  # type: ignore[arg-type]

    def cophenetic_correlation(self, data: Any, metric: Any = None, **metric_options: Any) -> float:
        """Pearson's correlation of the pairs' dissimilarities with the heights where they meet.

        Parameters
        ----------
        data
            A table, a condensed vector or a `Dissimilarity`, matched to the leaves by name.
        metric, **metric_options
            As in `pdist`. By default a table is measured as it was when the tree was built.

        Examples
        --------
        >>> table = [[0], [1], [5]]
        >>> round(fastmva.hclust(table).cophenetic_correlation(table), 4)
        0.9707
        """
        Z = self._whole("The cophenetic correlation")
        items = self._read(data, metric, metric_options)
        return correlate(self._numbered_as(Z, items), items)

    def reorder(self, data: Any, metric: Any = None, **metric_options: Any) -> "Tree":
        """The same tree, turned so that the sum of dissimilarities between neighbours is least.

        Parameters
        ----------
        data, metric, **metric_options
            As in `cophenetic_correlation`.

        Examples
        --------
        >>> table = [[0], [1], [5]]
        >>> fastmva.hclust(table).reorder(table).order
        array([2, 1, 0])
        """
        Z = self._whole("Reordering")
        items = self._read(data, metric, metric_options)
        swapped = optimal_swaps(self._numbered_as(Z, items), items)
        built_by = {name: vars(self)[name] for name in ("method", "metric", "metric_options")}
        return Tree(swap_children(Z, swapped), self.names, **built_by)

    def to_newick(self) -> str:
        """The tree as Newick text. A branch is as long as its ends differ in height."""
        Z = self._whole("Newick text")
        require_finite_heights(Z, "Newick text")
        return native.newick(Z, () if self.names is None else self.names)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each merge, indexed by its node, with the names of the items that it joins."""
        left, right, size = self.linkage[:, [0, 1, 3]].T.astype(np.int64)
        columns: dict[str, Any] = {
            "left": left,
            "right": right,
            "height": self.heights,
            "size": size,
        }
        if self.names is not None:
            of_nodes = np.append(self.names, np.full(len(left), None))
            columns.update(left_name=of_nodes[left], right_name=of_nodes[right])
        return to_frame(columns, self.size + np.arange(len(left)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self._whole("A linkage matrix"), dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        text = f"Tree of {self.size:,} item{'s' * (self.size > 1)}"
        if self.method is not None:
            text += f" ({self.method})"
        if self.up_to is not None:
            return f"{text}: {self.size - len(self.linkage):,} clusters at height {self.up_to:g}"
        if self.size > 1:
            text += f": heights from {self.heights.min():.5g} to {self.heights.max():.5g}"
        return text

    def _read(self, data: Any, metric: Any, options: dict[str, Any]) -> Data:
        if metric is None and not is_condensed(data):
            metric, options = self.metric, self.metric_options | options
        return read_data(data, metric, options)

    def _whole(self, job: str) -> Floats:
        if self.up_to is not None:
            raise self._too_short(job)
        return self.linkage

    def _too_short(self, job: str) -> ValueError:
        return ValueError(
            f"{job} needs merges that this partial tree lacks: it stops at up_to={self.up_to}, "
            f"with {self.size - len(self.linkage):,} clusters. Raise up_to, or leave it out."
        )

    def _numbered_as(self, Z: Floats, data: Data) -> Floats:
        """Z, with each leaf numbered by the place of its name in `data`."""
        require_same_items(Z, data)
        places = match_names(self.names, data.names, data.argument, "item")
        if places is None:
            return Z
        nodes = np.append(places, self.size + np.arange(len(Z)))
        return np.column_stack([nodes[Z[:, :2].astype(np.int64)], Z[:, 2:]])
