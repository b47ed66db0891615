"""`hclust` and a cut, as an estimator."""

# mypy: disable-error-code="import-untyped, misc"
from typing import Any, ClassVar, Literal, Self

import numpy as np
from sklearn.base import ClusterMixin

from fastmva._base.arguments import read_choice, read_number
from fastmva.estimators._base import Estimator, read_cluster_count
from fastmva.hierarchy import hclust


class AgglomerativeClustering(ClusterMixin, Estimator):
    """Hierarchical clustering, cut into flat clusters.

    Parameters
    ----------
    n_clusters
        The number of clusters, or None to cut by `distance_threshold`.
    metric
        Any metric of `pdist`, or ``"precomputed"``, which Ward's linkage takes too.
    linkage
        Any method of `hclust`.
    distance_threshold
        Clusters that are this far apart, or farther, are not merged.
    compute_full_tree, compute_distances
        Permit a saving that there is no need to make: the whole tree and its heights are kept.
    memory, connectivity
        Must be None.

    Attributes
    ----------
    labels_, n_clusters_
        Each row's cluster, numbered by first appearance, and how many there are.
    children_, distances_
        The two nodes that each merge joins, and its height.
    n_leaves_, n_connected_components_
        The number of rows, and 1.
    tree_ : Tree
        For dendrograms and other cuts.

    Examples
    --------
    >>> from fastmva.estimators import AgglomerativeClustering
    >>> AgglomerativeClustering(2).fit_predict([[0], [1], [5], [7]])
    array([0, 0, 1, 1])
    """

    _fixed: ClassVar = {
        "memory": (None, "to try several cuts of one tree, use tree_.cut"),
        "connectivity": (None, "any two clusters may be merged"),
    }

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: Any = "euclidean",
        memory: None = None,
        connectivity: None = None,
        compute_full_tree: bool | Literal["auto"] = "auto",
        linkage: str = "ward",
        distance_threshold: float | None = None,
        compute_distances: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.memory = memory
        self.connectivity = connectivity
        self.compute_full_tree = compute_full_tree
        self.linkage = linkage
        self.distance_threshold = distance_threshold
        self.compute_distances = compute_distances

    def fit(self, X: Any, y: Any = None) -> Self:
        """Build the tree of a table, or of a square matrix if `metric` is ``"precomputed"``."""
        X = self._read_training_rows(X, least=2)
        read_choice(self.compute_full_tree, "compute_full_tree", ("auto", True, False))
        read_choice(self.compute_distances, "compute_distances", (True, False))
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise ValueError("Exactly one of n_clusters and distance_threshold must be None.")
        k = height = None
        if self.distance_threshold is None:
            k = read_cluster_count(self.n_clusters, "n_clusters", X)
        else:  # a cut keeps the merges at its height, and the threshold does not
            threshold = read_number(self.distance_threshold, "distance_threshold", least=0)
            height = np.nextafter(threshold, -np.inf)

        self.tree_ = hclust(X, self.linkage, metric=self.metric)
        self.labels_ = self.tree_.cut(k, height=height)
        self.n_clusters_ = int(self.labels_.max()) + 1
        self.children_ = self.tree_.linkage[:, :2].astype(np.intp)
        self.distances_ = self.tree_.heights.copy()
        self.n_leaves_, self.n_connected_components_ = len(X), 1
        return self
