"""`kmedoids` as an estimator, with the names that scikit-learn-extra uses."""

# mypy: disable-error-code="import-untyped, misc"
from typing import Any, ClassVar, Literal, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin

from fastmva._base.arguments import read_choice
from fastmva._base.types import Floats, Indices
from fastmva.estimators._base import Estimator, read_cluster_count, read_seed, read_start_count
from fastmva.partition import kmedoids


class KMedoids(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, Estimator):
    """Partitioning around medoids.

    Parameters
    ----------
    n_clusters
        The number of clusters, at most the number of distinct rows.
    metric
        Any metric of `pdist`, or ``"precomputed"``.
    method
        Must be ``"pam"``.
    init
        ``"k-medoids++"``; or, for a single start, ``"random"`` or the positions of some rows.
    random_state
        A number, a `RandomState`, or None for NumPy's global one.
    n_init
        The number of starts. ``"auto"`` is the default of `kmedoids`: from 5 to 100.

    Attributes
    ----------
    medoid_indices_, cluster_centers_
        The medoids' positions, and their rows (None if the distances were precomputed).
    labels_, inertia_
        Each row's cluster, and the sum of the distances from the medoids.
    result_ : KMedoidsResult

    Examples
    --------
    >>> from fastmva.estimators import KMedoids
    >>> KMedoids(2).fit([[0], [1], [3], [10], [11], [12]]).medoid_indices_
    array([1, 4])
    """

    _fixed: ClassVar = {"method": ("pam", "it swaps medoids until no swap lowers the sum")}

    def __init__(
        self,
        n_clusters: int = 8,
        metric: Any = "euclidean",
        method: Literal["pam"] = "pam",
        init: Any = "k-medoids++",
        *,
        random_state: Any = 0,
        n_init: int | Literal["auto"] = "auto",
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.method = method
        self.init = init
        self.random_state = random_state
        self.n_init = n_init

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the medoids of a table, or of a square matrix if `metric` is ``"precomputed"``."""
        X = self._read_training_rows(X)
        k = read_cluster_count(self.n_clusters, "n_clusters", X)
        seed, init = read_seed(self.random_state), self.init
        if isinstance(init, str):
            is_random = read_choice(init, "init", ("k-medoids++", "random")) == "random"
            init = np.random.default_rng(seed).choice(len(X), k, False) if is_random else None
        n_init = read_start_count(self.n_init)
        fit = kmedoids(X, k, init=init, n_init=n_init, rng=seed, metric=self.metric)
        self.result_, self._n_features_out = fit, k
        self.labels_, self.medoid_indices_, self.inertia_ = fit.labels, fit.medoids, fit.loss
        self.cluster_centers_ = None if self._is_precomputed() else X[fit.medoids]
        return self

    def transform(self, X: Any) -> Floats:
        """The distance from each row to each medoid.

        If `metric` is ``"precomputed"``, X has a column for each row that was fitted.
        """
        return self._distances(X)

    def predict(self, X: Any) -> Indices:
        """The nearest medoid to each row."""
        rows = self._read_new_rows(X)
        return self.result_.predict(rows)

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the sum of the distances from the nearest medoids."""
        return -float(self._distances(X).min(axis=1).sum())

    def _distances(self, X: Any) -> Floats:
        """Unlike `transform`, this is an array whatever `set_output` says."""
        rows = self._read_new_rows(X)
        return self.result_._rule.distances(rows)
