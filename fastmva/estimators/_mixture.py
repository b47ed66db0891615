"""`mixture`, with one model and one number of components, as an estimator."""

# mypy: disable-error-code="import-untyped, misc"
import math
from typing import Any, ClassVar, Literal, Self

import numpy as np
from sklearn.base import DensityMixin
from sklearn.utils.validation import check_is_fitted

from fastmva._base.arguments import read_choice, read_count
from fastmva._base.tables import Table
from fastmva._base.types import Floats, Indices
from fastmva.estimators._base import SILENT, Estimator, read_cluster_count, read_seed
from fastmva.partition._kmeans_fit import Start, fit_kmeans
from fastmva.partition.mixtures import Mixture, mixture
from fastmva.partition.mixtures._models import MULTIVARIATE
from fastmva.partition.mixtures._starts import KMEANS_PASSES

MODELS = {"full": "VVV", "tied": "EEE", "diag": "VVI", "spherical": "VII"} | {
    name: name for name in MULTIVARIATE
}
FROM_PARTITIONS = "EM starts from partitions; fastmva.mixture takes one as init"


class GaussianMixture(DensityMixin, Estimator):
    """A Gaussian mixture, fitted by EM.

    Parameters
    ----------
    n_components
        The number of components.
    covariance_type
        ``"full"``, ``"tied"``, ``"diag"``, ``"spherical"``, or one of the 14 models of `mixture`.
    tol, max_iter
        As in `mixture`: `tol` bounds the log-likelihood per row that is still to be gained.
    reg_covar
        Added to every variance. With 0, a start on which a component collapses is discarded.
    init_params
        ``"kmeans"`` for one start from k-means, or ``"auto"`` for the several starts of `mixture`.
    n_init
        How many times that is repeated. The likeliest fit is kept.
    random_state
        A number, a `RandomState`, or None for NumPy's global one.
    weights_init, means_init, precisions_init, warm_start, verbose, verbose_interval
        Must keep their defaults.

    Attributes
    ----------
    weights_, means_
        Each component's proportion and mean.
    covariances_, precisions_, precisions_cholesky_
        In scikit-learn's shapes for its four types, and (k, d, d) for the 14 models.
    converged_, n_iter_, lower_bound_
        Of the best start. The last is its log-likelihood per row.
    result_ : Mixture

    Examples
    --------
    >>> from fastmva.estimators import GaussianMixture
    >>> rows = np.random.default_rng(0).normal(size=(400, 2))
    >>> rows[300:] += 20
    >>> np.sort(GaussianMixture(2, covariance_type="EEV").fit(rows).weights_)
    array([0.25, 0.75])
    """

    _fixed: ClassVar = {
        "weights_init": (None, FROM_PARTITIONS),
        "means_init": (None, FROM_PARTITIONS),
        "precisions_init": (None, FROM_PARTITIONS),
        "warm_start": (False, FROM_PARTITIONS),
        "verbose": (0, SILENT),
        "verbose_interval": (10, SILENT),
    }

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float = 1e-3,
        reg_covar: float = 1e-6,
        max_iter: int = 1000,
        n_init: int = 1,
        init_params: Literal["kmeans", "auto"] = "kmeans",
        weights_init: None = None,
        means_init: None = None,
        precisions_init: None = None,
        random_state: Any = 0,
        warm_start: bool = False,
        verbose: int = 0,
        verbose_interval: int = 10,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.tol = tol
        self.reg_covar = reg_covar
        self.max_iter = max_iter
        self.n_init = n_init
        self.init_params = init_params
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init
        self.random_state = random_state
        self.warm_start = warm_start
        self.verbose = verbose
        self.verbose_interval = verbose_interval

    def fit(self, X: Any, y: Any = None) -> Self:
        """Estimate the parameters."""
        self.result_ = fit = self._likeliest_fit(self._read_training_rows(X, least=2))
        self.weights_, self.means_ = fit.proportions, fit.means
        roots = np.triu(np.linalg.inv(np.linalg.cholesky(fit.covariances)).mT)
        self.covariances_ = self._in_shape(fit.covariances)
        self.precisions_ = self._in_shape(roots @ roots.mT)
        self.precisions_cholesky_ = self._in_shape(roots)
        self.converged_, self.n_iter_ = fit.converged, fit.n_iter
        self.lower_bound_ = fit.loglik / len(fit.labels)
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Indices:
        """Estimate the parameters, and give each row's likeliest component."""
        return self.fit(X).result_.labels

    def predict(self, X: Any) -> Indices:
        """Each row's likeliest component."""
        rows = self._read_new_rows(X)
        return self.result_.predict(rows)

    def predict_proba(self, X: Any) -> Floats:
        """The probability that each row belongs to each component."""
        rows = self._read_new_rows(X)
        return self.result_.predict_probabilities(rows)

    def score_samples(self, X: Any) -> Floats:
        """The logarithm of the density at each row."""
        rows = self._read_new_rows(X)
        return self.result_.log_density(rows)

    def score(self, X: Any, y: Any = None) -> float:
        """The log-likelihood per row."""
        return float(self.score_samples(X).mean())

    def bic(self, X: Any) -> float:
        """The Bayesian information criterion on X, with scikit-learn's sign: lower is better."""
        densities = self.score_samples(X)
        return self.result_.n_parameters * math.log(len(densities)) - 2 * float(densities.sum())

    def aic(self, X: Any) -> float:
        """Akaike's information criterion on X, with scikit-learn's sign: lower is better."""
        densities = self.score_samples(X)
        return 2 * self.result_.n_parameters - 2 * float(densities.sum())

    def sample(self, n_samples: int = 1) -> tuple[Floats, Indices]:
        """Random rows in order of their components, and those components."""
        check_is_fitted(self)
        count = read_count(n_samples, "n_samples")
        rows, labels = self.result_.sample(count, rng=read_seed(self.random_state))
        order = np.argsort(labels, kind="stable")
        return rows[order], labels[order]

    def _likeliest_fit(self, X: Floats) -> Mixture:
        k = read_cluster_count(self.n_components, "n_components", X)
        model = MODELS[read_choice(self.covariance_type, "covariance_type", MODELS)]
        is_auto = read_choice(self.init_params, "init_params", ("auto", "kmeans")) == "auto"
        rng = np.random.default_rng(read_seed(self.random_state))
        options = {name: getattr(self, name) for name in ("tol", "reg_covar", "max_iter")}
        best = None
        for left in reversed(range(read_count(self.n_init, "n_init"))):
            init = None if is_auto else _kmeans_labels(X, k, rng)
            try:
                fit = mixture(X, k, model, init=init, rng=rng, **options)
            except ValueError:  # a component collapsed, as it may not from another start
                if best is None and not left:
                    raise
            else:
                best = fit if best is None or fit.loglik > best.loglik else best
        assert best is not None
        return best

    def _in_shape(self, matrices: Floats) -> Floats:
        """What scikit-learn keeps of the components' matrices."""
        diagonals = np.diagonal(matrices, axis1=1, axis2=2)
        kept = {"tied": matrices[0], "diag": diagonals, "spherical": diagonals[:, 0]}
        return np.array(kept.get(self.covariance_type, matrices))


def _kmeans_labels(X: Floats, k: int, rng: "np.random.Generator") -> Indices:
    seeds = rng.integers(2**63, size=1)
    return fit_kmeans(Table(X), k, Start(), seeds, max_iter=KMEANS_PASSES).labels
