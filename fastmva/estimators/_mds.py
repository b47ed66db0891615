"""`metric_mds` and `nonmetric_mds` as an estimator."""

# mypy: disable-error-code="import-untyped, misc"
from typing import Any, ClassVar, Literal, Self

import numpy as np
from joblib import effective_n_jobs

from fastmva._base.arguments import read_choice, read_count
from fastmva._base.settings import config
from fastmva._base.types import Floats
from fastmva.distance import squareform
from fastmva.estimators._base import SILENT, Estimator, read_seed, read_start_count
from fastmva.ordination.scaling import metric_mds, nonmetric_mds


class MDS(Estimator):
    """Multidimensional scaling, by minimising stress.

    Parameters
    ----------
    n_components
        The number of axes.
    metric_mds
        True to fit the dissimilarities, and False to fit only their order.
    n_init
        The number of starts. ``"auto"`` is the default of `metric_mds`, or 1 from any other `init`.
    init
        The first start, ``"classical_mds"`` or ``"random"``. The others are random.
    max_iter, eps
        The `max_iter` and `tol` of `metric_mds`.
    verbose
        Must be 0.
    n_jobs
        The number of threads, counted as in joblib. None leaves it to `config`.
    random_state
        A number, a `RandomState`, or None for NumPy's global one.
    metric, metric_params
        Any metric of `pdist` and its options, or ``"precomputed"``.
    dissimilarity
        The name of `metric` up to scikit-learn 1.7, where a boolean `metric` means `metric_mds`.
        Both of those spellings work.
    normalized_stress
        Whether `stress_` is Kruskal's stress-1. With ``"auto"``, it is in non-metric scaling.

    Attributes
    ----------
    embedding_
        The points: centred, on their principal axes, and in the units of the dissimilarities.
    stress_
        The sum of squared differences between distances and disparities, or stress-1.
    n_iter_
        The iterations of the best start.
    result_ : StressScaling
        For Shepard's diagram, and to place new items.

    Examples
    --------
    >>> from fastmva.estimators import MDS
    >>> points = MDS(1).fit_transform([[0, 0], [3, 4], [9, 12]])
    >>> fastmva.pdist(points).round(6)
    array([ 5., 15., 10.])
    """

    _fixed: ClassVar = {"verbose": (0, SILENT)}

    def __init__(
        self,
        n_components: int = 2,
        *,
        metric_mds: bool = True,
        n_init: int | Literal["auto"] = "auto",
        init: Literal["classical_mds", "random"] = "classical_mds",
        max_iter: int = 1000,
        verbose: int = 0,
        eps: float = 1e-7,
        n_jobs: int | None = None,
        random_state: Any = 0,
        dissimilarity: Literal["euclidean", "precomputed"] | None = None,
        metric: Any = "euclidean",
        metric_params: dict[str, Any] | None = None,
        normalized_stress: bool | Literal["auto"] = "auto",
    ) -> None:
        self.n_components = n_components
        self.metric_mds = metric_mds
        self.n_init = n_init
        self.init = init
        self.max_iter = max_iter
        self.verbose = verbose
        self.eps = eps
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.dissimilarity = dissimilarity
        self.metric = metric
        self.metric_params = metric_params
        self.normalized_stress = normalized_stress

    def fit(self, X: Any, y: Any = None, init: Any = None) -> Self:
        """Map a table, or a square matrix if `metric` is ``"precomputed"``.

        `init` is a map to start from, in place of the estimator's own `init`.
        """
        X = self._read_training_rows(X, least=2)
        is_metric = self._is_metric()
        normalized = read_choice(self.normalized_stress, "normalized_stress", ("auto", True, False))
        if read_choice(self.init, "init", ("classical_mds", "random")) == "random" and init is None:
            init = "random"
        with config(threads=None if self.n_jobs is None else effective_n_jobs(self.n_jobs)):
            self.result_ = fit = (metric_mds if is_metric else nonmetric_mds)(
                X,
                read_count(self.n_components, "n_components", most=len(X)),
                init=init,
                n_init=read_start_count(self.n_init),
                max_iter=self.max_iter,
                tol=self.eps,
                rng=read_seed(self.random_state),
                metric=self._metric(),
                **(self.metric_params or {}),
            )
        self.embedding_, self.n_iter_, self.stress_ = fit.points, fit.n_iter, fit.stress
        if is_metric if normalized == "auto" else not normalized:
            # The squared distances add up to n times the squared coordinates.
            self.stress_ = fit.stress**2 * len(X) * float(np.sum(fit.points**2))
        return self

    def fit_transform(self, X: Any, y: Any = None, init: Any = None) -> Floats:
        """Fit, and give `embedding_`."""
        return self.fit(X, init=init).embedding_

    @property
    def dissimilarity_matrix_(self) -> Floats:
        """The square matrix that was fitted. It is built each time that it is asked for."""
        problem = self.result_._problem
        return squareform(problem.dissimilarities * problem.unit)

    def _metric(self) -> Any:
        if self.dissimilarity is not None:
            return self.dissimilarity
        return "euclidean" if isinstance(self.metric, bool) else self.metric

    def _is_metric(self) -> bool:
        is_metric = read_choice(self.metric_mds, "metric_mds", (True, False))
        older = read_choice(self.dissimilarity, "dissimilarity", (None, "euclidean", "precomputed"))
        if isinstance(self.metric, bool):
            return is_metric and self.metric
        if older is not None and self.metric not in ("euclidean", older):
            raise ValueError("metric and dissimilarity disagree. Give metric alone.")
        return is_metric
