"""The calls of the survey, each beside its peers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import fastcluster
import kmedoids
import numpy as np
import pandas as pd
import quitefastmst
import skbio
from scipy import optimize, spatial
from scipy.cluster import hierarchy
from sklearn import cluster, decomposition, manifold, metrics, mixture

import fastmva
from asv_bench.suites.workloads.ordination import at_least_as_large, prince_inertias
from fastmva import estimators

K = 6
#: As `mixture` converges. One start of the peer often ends at a far worse fit.
CONVERGED = {"n_init": 3, "tol": 1e-7, "max_iter": 1000, "random_state": 0}
Make = Callable[[np.ndarray, Callable[[np.ndarray], Any]], tuple[Any, ...]]


def table(values: np.ndarray, way_in: Callable[[np.ndarray], Any]) -> tuple[Any, ...]:
    return (way_in(values),)


def near(tolerance: float) -> Callable[[Any, Any], bool]:
    """Relative to the largest value; loose enough for a peer that works in float32."""

    def agrees(ours: Any, theirs: Any) -> bool:
        return bool(np.abs(np.subtract(ours, theirs)).max() <= tolerance * np.abs(theirs).max())

    return agrees


CLOSE = near(1e-4)


def no_higher(ours: float, theirs: float) -> bool:
    return ours <= theirs + 1e-5 * abs(theirs) + 1e-12


@dataclass(frozen=True)
class Call:
    name: str
    #: The usual number of rows.
    rows: int
    ours: Callable[..., Any]
    peers: dict[str, Callable[..., Any]]
    #: Makes the arguments from a table and the way in.
    make: Make = table
    agrees: Callable[[Any, Any], bool] = CLOSE
    #: Reduces a result to what `agrees` compares. It is not timed.
    essence: Callable[[Any], Any] = lambda result: result
    #: A pattern for the names of the variations that do not apply.
    but: str = "$^"
    #: Multiplies the number of small tables. A processor learns every branch of 30 tiny linkages.
    variety: int = 1


FRAMES = "pandas|polars|sparse"
LAYOUTS = FRAMES + "|Fortran"


def condensed(values: np.ndarray, way_in: Any) -> tuple[Any, ...]:
    return (way_in(fastmva.pdist(values)),)


def matrices(values: np.ndarray, way_in: Any) -> tuple[Any, ...]:
    """Ours and the peers', so that neither pays for a conversion."""
    given = way_in(fastmva.pdist(values))
    return fastmva.Dissimilarity(given), fastmva.squareform(given)


def halves(values: np.ndarray, way_in: Any) -> tuple[Any, ...]:
    return way_in(values[: len(values) // 2].copy()), way_in(values[-(len(values) // 2) :].copy())


def truths(values: np.ndarray, way_in: Any) -> tuple[Any, ...]:
    return (way_in(values > np.median(values, axis=0)),)


def counts(values: np.ndarray, way_in: Any) -> tuple[Any, ...]:
    return (way_in(np.ceil(3 * np.abs(values)) + (values.min() < 0)),)


def with_centres(values: np.ndarray, way_in: Any) -> tuple[Any, ...]:
    centres = cluster.kmeans_plusplus(values, K, random_state=0)[0]
    return way_in(values), centres + 1e-3 * np.random.default_rng(0).normal(size=centres.shape)


def with_labels(values: np.ndarray, way_in: Any) -> tuple[Any, ...]:
    return way_in(values), fastmva.kmeans(values, K, n_init=1).labels


def with_tree(values: np.ndarray, way_in: Any) -> tuple[Any, ...]:
    return fastmva.linkage(values, "average"), *condensed(values, way_in)


def upper(result: Any) -> np.ndarray:
    result = np.asarray(result)
    return fastmva.squareform(result, checks=False) if result.ndim == 2 else result


def distances(metric: str, make: Make = table, **options: Any) -> Call:
    peers = {"scipy": lambda X: spatial.distance.pdist(X, metric, **options)}
    if metric in ("euclidean", "cosine", "cityblock"):
        peers["sklearn"] = lambda X: metrics.pairwise_distances(X, metric=metric)
    ours = partial(fastmva.pdist, metric=metric, **options)
    return Call(f"pdist/{metric}", 700, ours, peers, make, near(2e-3), upper)


def trees(method: str, make: Make) -> Call:
    peers = {"fastcluster": partial(fastcluster.linkage, method=method)}
    if make is table and method in ("single", "ward", "centroid"):
        peers["linkage_vector"] = partial(fastcluster.linkage_vector, method=method)
    ours = partial(fastmva.linkage, method=method)
    name, but = f"linkage/{method}/{make.__name__}", "sparse" if make is table else LAYOUTS
    # Under ties the peers' trees differ, from ours and from each other's.
    return Call(name, 1000, ours, peers, make, near(0.03), lambda Z: Z[:, 2].sum(), but, 10)


def twins(name: str, module: Any, rows: int, score: Callable[[Any], float], **options: Any) -> Call:
    ours, theirs = (
        lambda X, home=home: getattr(home, name)(**options).fit(X) for home in (estimators, module)
    )
    but = "sparse|5000 columns" if name == "GaussianMixture" else "sparse"
    return Call(f"estimators/{name}", rows, ours, {"sklearn": theirs}, table, no_higher, score, but)


def sklearn_pca(k: int | None, X: Any) -> np.ndarray:
    model = decomposition.PCA(k, random_state=0)
    model.fit_transform(X)
    return model.explained_variance_


def pcoa(method: str, _: Any, square: np.ndarray) -> np.ndarray:
    matrix = skbio.DistanceMatrix(square, validate=False)
    found = skbio.stats.ordination.pcoa(matrix, method, 2, seed=0, warn_neg_eigval=False)
    return found.eigvals.to_numpy()


def smacof(is_metric: bool, _: Any, square: np.ndarray) -> float:
    options = {"metric_mds": is_metric, "normalized_stress": True, "n_init": 1}
    return manifold.MDS(metric="precomputed", init="classical_mds", **options).fit(square).stress_


def sklearn_lloyd(X: Any, centres: np.ndarray) -> float:
    return cluster.KMeans(K, init=centres, n_init=1, tol=0).fit(X).inertia_


CALLS = [
    *(distances(metric) for metric in ("euclidean", "cosine", "cityblock", "seuclidean")),
    distances("minkowski", p=3),
    distances("jaccard", truths),
    distances("braycurtis", counts),
    Call(
        "cdist",
        1400,
        fastmva.cdist,
        {"scipy": spatial.distance.cdist, "sklearn": metrics.euclidean_distances},
        halves,
        near(2e-3),
    ),
    Call("dissimilarity", 700, fastmva.dissimilarity, {"scipy": spatial.distance.pdist}),
    Call(
        "similarity",
        700,
        partial(fastmva.similarity, coefficient="cosine"),
        {"sklearn": metrics.pairwise.cosine_similarity},
    ),
    Call(
        "squareform",
        700,
        fastmva.squareform,
        {"scipy": spatial.distance.squareform},
        condensed,
        but=LAYOUTS,
    ),
    *(
        trees(method, make)
        for method in ("single", "complete", "average", "ward", "centroid")
        for make in (table, condensed)
    ),
    Call(
        "hclust",
        1000,
        lambda X: fastmva.hclust(X).cut(K),
        {
            "fastcluster": lambda X: hierarchy.fcluster(
                fastcluster.linkage(X, "average"), K, "maxclust"
            )
        },
        essence=lambda labels: np.sort(np.unique(labels, return_counts=True)[1])[-1],
    ),
    Call(
        "mst",
        2000,
        lambda X: fastmva.mst(X).lengths,
        {"quitefastmst": lambda X: quitefastmst.mst_euclid(X)[0]},
    ),
    Call(
        "cophenet",
        700,
        lambda Z, D: fastmva.hierarchy.cophenet(Z, D)[0],
        {"scipy": lambda Z, D: hierarchy.cophenet(Z, D)[0]},
        with_tree,
        but=LAYOUTS,
    ),
    Call(
        "optimal_leaf_ordering",
        100,
        fastmva.hierarchy.optimal_leaf_ordering,
        {"scipy": hierarchy.optimal_leaf_ordering},
        with_tree,
        essence=lambda Z: Z[:, 2],
        but=LAYOUTS,
    ),
    Call(
        "kmeans/lloyd",
        20_000,
        lambda X, centres: fastmva.kmeans(X, K, algorithm="lloyd", init=centres).total_wss,
        {"sklearn": sklearn_lloyd},
        with_centres,
        but="sparse",
    ),
    Call(
        "kmeans/ten starts",
        10_000,
        lambda X: fastmva.kmeans(X, K, n_init=10).total_wss,
        {"sklearn": lambda X: cluster.KMeans(K, n_init=10, random_state=0).fit(X).inertia_},
        agrees=no_higher,
        but="sparse",
    ),
    Call(
        "kmedoids",
        700,
        lambda D, _: fastmva.kmedoids(D, K, n_init=1).loss,
        {"kmedoids": lambda _, square: kmedoids.fasterpam(square, K, random_state=0).loss},
        matrices,
        no_higher,
        but=LAYOUTS,
    ),
    Call(
        "mixture",
        4000,
        lambda X: -fastmva.mixture(X, 3, "VVV").loglik / X.shape[0],
        {"sklearn": lambda X: -mixture.GaussianMixture(3, **CONVERGED).fit(X).lower_bound_},
        agrees=no_higher,
        but="5000 columns|sparse|tiny|small|dna",
    ),
    Call(
        "silhouette",
        1000,
        lambda X, labels: fastmva.silhouette(X, labels).widths,
        {"sklearn": metrics.silhouette_samples},
        with_labels,
    ),
    Call(
        "compare_labels",
        20_000,
        lambda a, b: fastmva.compare_labels(a, b).adjusted_rand,
        {"sklearn": metrics.adjusted_rand_score},
        lambda values, _: tuple(np.digitize(values[:, j], [-1, 0, 1]) for j in (0, -1)),
        but=LAYOUTS + "|float32",
    ),
    *(
        Call(
            f"pca/{k or 'all'}",
            20_000,
            lambda X, k=k: fastmva.pca(X, k).variances[:2],
            {"sklearn": lambda X, k=k: sklearn_pca(k, X)[:2]},
            but="1 column" if k else "sparse",
        )
        for k in (None, 2)
    ),
    Call(
        "classical_mds",
        500,
        lambda D, _: fastmva.classical_mds(D).eigenvalues,
        {"skbio fsvd": partial(pcoa, "fsvd")},
        matrices,
        at_least_as_large,
        but=LAYOUTS,
    ),
    *(
        Call(
            method.__name__,
            60,
            lambda D, _, method=method: method(D, n_init=1).stress,
            {"sklearn": partial(smacof, method is fastmva.metric_mds)},
            matrices,
            no_higher,
            but=LAYOUTS + "|1 column",
        )
        for method in (fastmva.metric_mds, fastmva.nonmetric_mds)
    ),
    Call(
        "correspondence",
        5000,
        lambda X: fastmva.correspondence(X).inertias,
        {"prince": lambda X: prince_inertias(pd.DataFrame(X))},
        counts,
        near(0.1),
        but="1 column|sparse",
    ),
    Call(
        "procrustes",
        20_000,
        lambda a, b: fastmva.procrustes(a, b, symmetric=True).rss,
        {"scipy": lambda a, b: spatial.procrustes(a, b)[2]},
        halves,
        but="sparse|5000 columns",
    ),
    Call(
        "isotonic_regression",
        100_000,
        lambda y: fastmva.isotonic_regression(y).x,
        {"scipy": lambda y: optimize.isotonic_regression(y).x},
        lambda values, way_in: (way_in(values[:, 0].copy()),),
        but=LAYOUTS,
    ),
    twins("AgglomerativeClustering", cluster, 1000, lambda fit: fit.n_clusters_, n_clusters=K),
    twins("KMeans", cluster, 10_000, lambda fit: fit.inertia_, n_clusters=K, random_state=0),
    twins(
        "GaussianMixture",
        mixture,
        4000,
        lambda fit: -fit.lower_bound_,
        n_components=3,
        random_state=0,
    ),
    twins("MDS", manifold, 60, lambda fit: fit.stress_, init="classical_mds", n_init=1),
]
