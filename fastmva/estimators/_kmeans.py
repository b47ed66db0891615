"""`kmeans` as an estimator."""

# mypy: disable-error-code="import-untyped, misc"
from functools import partial
from operator import attrgetter
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import check_random_state

from fastmva._base.arguments import read_choice, read_number, read_weights
from fastmva._base.tables import Table
from fastmva._base.types import Indices
from fastmva.distance import cdist
from fastmva.estimators._base import (
    SILENT,
    Estimator,
    is_word,
    read_cluster_count,
    read_seed,
    read_start_count,
)
from fastmva.partition import kmeans
from fastmva.partition._kmeans_result import nearest_centres

#: Elkan's algorithm is a quicker way to Lloyd's result.
ALGORITHMS: dict[str, Literal["hartigan", "lloyd", "macqueen"]] = {
    "hartigan": "hartigan",
    "lloyd": "lloyd",
    "elkan": "lloyd",
    "macqueen": "macqueen",
}


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, Estimator):
    """k-means clustering.

    Parameters
    ----------
    n_clusters
        The number of clusters, at most the number of distinct rows.
    init
        ``"k-means++"``, ``"random"``, an array of centres, or a function of ``(X, n_clusters,
        random_state)`` that gives one for each start. An array makes a single start.
    n_init
        The number of starts. ``"auto"`` is 10 if `init` is ``"random"`` or a function, and else 1.
    max_iter, algorithm
        As in `kmeans`. ``"elkan"`` gives the result of ``"lloyd"``.
    random_state
        A number, a `RandomState`, or None for NumPy's global one.
    copy_x, tol
        Permit savings that are not made: X is never changed, and a start goes on until its centres
        do not move at all, which meets any `tol`.
    verbose
        Must be 0.

    Attributes
    ----------
    cluster_centers_, labels_
        The centres, and the one that is nearest to each row.
    inertia_
        The weighted sum of squared distances from those centres.
    n_iter_
        The iterations of the best start.
    result_ : KMeansResult

    Examples
    --------
    >>> from fastmva.estimators import KMeans
    >>> KMeans(2).fit([[0, 0], [0, 2], [9, 0], [9, 4]]).inertia_
    10.0
    """

    _fixed: ClassVar = {"verbose": (0, SILENT)}

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | Literal["auto"] = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: Any = 0,
        copy_x: bool = True,
        algorithm: Literal["hartigan", "lloyd", "elkan", "macqueen"] = "hartigan",
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the centres."""
        X = self._read_training_rows(X)
        k = read_cluster_count(self.n_clusters, "n_clusters", X)
        read_choice(self.copy_x, "copy_x", (True, False))
        read_number(self.tol, "tol", least=0)
        weights, init = _read_weights(sample_weight, X), self.init
        is_random = callable(init) or is_word(init, "random")
        n_init = read_start_count(self.n_init) or (10 if is_random else 1)
        inits = [init]
        if callable(init):
            state = check_random_state(self.random_state)
            inits = [init(X, k, random_state=state) for _ in range(n_init)]
        run = partial(
            kmeans,
            Table(X),
            k,
            algorithm=ALGORITHMS[read_choice(self.algorithm, "algorithm", ALGORITHMS)],
            n_init=n_init if isinstance(init, str) else 1,
            weights=weights,
            max_iter=self.max_iter,
            rng=read_seed(self.random_state),
        )
        self.result_ = fit = min((run(init=start) for start in inits), key=attrgetter("total_wss"))
        self.cluster_centers_, self.n_iter_, self._n_features_out = fit.centers, fit.n_iter, k
        self.labels_, self.inertia_ = fit.labels, fit.total_wss
        if not fit.converged:  # the labels lag a step behind the centres
            self.labels_ = self._nearest(X)
            self.inertia_ = self._sum_of_squares(X, self.labels_, weights)
        return self

    def predict(self, X: Any) -> Indices:
        """The nearest centre to each row."""
        return self._nearest(self._read_new_rows(X))

    def transform(self, X: Any) -> NDArray[Any]:
        """The distance from each row to each centre."""
        X = self._read_new_rows(X)
        return cdist(X, self.cluster_centers_, dtype=X.dtype)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the weighted sum of squared distances from the nearest centres."""
        X = self._read_new_rows(X)
        return -self._sum_of_squares(X, self._nearest(X), _read_weights(sample_weight, X))

    def _nearest(self, X: NDArray[Any]) -> Indices:
        centres = np.require(self.cluster_centers_, np.float64, ["C", "A"])
        return nearest_centres(X, centres, None)

    def _sum_of_squares(self, X: NDArray[Any], labels: Indices, weights: Any) -> float:
        residuals = X - self.cluster_centers_[labels]
        squares = np.einsum("ij,ij->i", residuals, residuals)
        return float(np.sum(squares if weights is None else squares * weights))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _read_weights(sample_weight: Any, X: NDArray[Any]) -> NDArray[Any] | None:
    if sample_weight is None:
        return None
    weights = np.full(len(X), sample_weight) if np.isscalar(sample_weight) else sample_weight
    return read_weights(np.asarray(weights), "sample_weight", len(X))
