"""The one list of public calls, and what the tests need to know about each."""

import copy
import dataclasses
import inspect
from collections.abc import Callable
from functools import partial

import numpy as np
import pytest
from scipy.cluster import hierarchy as scipy_hierarchy
from scipy.spatial import distance as scipy_distance

import fastmva as mva
from fastmva import estimators, hierarchy


def groups(rows=42, columns=5, seed=0):
    """Three groups that touch. The cells are positive, and exact in float32 and beside 1e8."""
    rng = np.random.default_rng(seed)
    centres = 20 + 3.3 * np.eye(3, columns) * [[1], [1.5], [2]]
    return np.round((centres[np.arange(rows) % 3] + rng.normal(size=(rows, columns))) * 4096) / 4096


def contents(result):
    """Every public array and number in a result."""
    if dataclasses.is_dataclass(result):
        result = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    elif isinstance(result, mva.Tree | mva.Dissimilarity):
        result = getattr(result, "linkage" if isinstance(result, mva.Tree) else "condensed")
    if isinstance(result, dict):
        result = [v for key, v in result.items() if key[0] != "_" and key != "names"]
    if isinstance(result, list | tuple):
        return [array for part in result for array in contents(part)]
    return [np.asarray(result)] if np.asarray(result).dtype.kind in "biuf" else []


def bits(result):
    return [array.tobytes() for array in contents(result)]


def assert_close(found, expected, tolerance):
    """Each part agrees, relative to its largest entry."""
    assert contents(expected)
    for ours, theirs in zip(contents(found), contents(expected), strict=True):
        largest = np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * largest)


def same(value):
    return value


def together(labels):
    labels = np.ravel(getattr(labels, "labels", labels))
    return labels[:, None] == labels


def heights(tree):
    return scipy_distance.squareform(scipy_hierarchy.cophenet(np.asarray(tree)))


def apart(points):
    points = getattr(points, "points", points)
    return scipy_distance.cdist(points, points)


def labels_of(table):
    return np.argmax(table - table.mean(axis=0), axis=1) % 3


def tree_of(table):
    return scipy_hierarchy.linkage(table, "average")


@dataclasses.dataclass
class Call:
    """`bind(table)` is the call with all its arguments but one, which `given(table)` makes.

    `answer` takes from the result what no shift of the table changes, and a scale multiplies by
    its `power`. Its axes that have an entry for each row follow the rows' order.
    """

    name: str
    bind: Callable
    answer: Callable = same
    power: int = 0
    given: Callable = same
    shifts: bool = True
    tolerance: float = 1e-9
    uses_lapack: bool = False

    def __call__(self, table):
        return self.bind(table)(self.given(table))

    def but(self, **changes):
        return dataclasses.replace(self, **changes)


def plain(function, answer=same, power=0, **options):
    name = "-".join([function.__name__, *(v for v in options.values() if isinstance(v, str))])
    return Call(name, lambda _: partial(function, **options), answer, power)


def on_pairs(call):
    return call.but(name=f"{call.name}-condensed", given=scipy_distance.pdist)


def on_tree(call):
    return call.but(given=tree_of)


def with_labels(function, *traits):
    return Call(function.__name__, lambda t: partial(function, labels=labels_of(t)), *traits)


def after(function, first, *traits):
    """The argument under test is the second."""
    return Call(function.__name__, lambda table: partial(function, first(table)), *traits)


def member(fit, name, answer=same, power=0, **changes):
    def bind(table):
        return getattr(fit(table), name)

    return fit.but(name=f"{fit.name}.{name}", bind=bind, answer=answer, power=power, **changes)


def fit_afresh(estimator, method, X):
    return getattr(copy.deepcopy(estimator), method)(X)


def estimated(estimator, method, *traits):
    name = f"estimators.{type(estimator).__name__}"
    return Call(name, lambda _: partial(fit_afresh, estimator, method), *traits)


def categories(table):
    return (table > np.median(table, axis=0)).astype(float)


def covariance(table):
    return np.cov(table.T)


def closeness(table):
    return -scipy_distance.cdist(table, table, "sqeuclidean") / 2


def distances(table):
    return scipy_distance.cdist(table, table)


square = scipy_distance.squareform
LAPACK = {"uses_lapack": True}
ITERATED = {"uses_lapack": True, "tolerance": 1e-4}
SHORTHANDS = ["single", "complete", "average", "weighted", "centroid", "median", "ward"]

HCLUST = plain(mva.hclust, heights, 1)
KMEANS = plain(mva.kmeans, together, k=3, n_init=4)
KMEDOIDS = plain(mva.kmedoids, together, k=3, n_init=4)
MIXTURE = plain(mva.mixture, together, k=3, models=["VVI", "EEE"]).but(**ITERATED)
PCA = plain(mva.pca, lambda fit: fit.scores, 1, k=2).but(**LAPACK)
CLASSICAL = plain(mva.classical_mds, apart, 1).but(**LAPACK)
CITYBLOCK = plain(mva.classical_mds, apart, 1, metric="cityblock").but(**LAPACK)
METRIC = plain(mva.metric_mds, apart, 1, n_init=1, k=3).but(**ITERATED)
NONMETRIC = plain(mva.nonmetric_mds, apart, 1, n_init=1, k=3).but(**ITERATED)
PROFILES = plain(mva.correspondence, apart).but(shifts=False, **LAPACK)
MULTIPLE = plain(mva.multiple_correspondence, apart).but(given=categories, **LAPACK)
PROCRUSTES = after(mva.procrustes, lambda t: t[:, :2], lambda fit: fit.residuals, 1).but(**LAPACK)

CALLS = [
    plain(mva.pdist, square, 1),
    *(plain(mva.pdist, square, 1, metric=m) for m in ["cityblock", "chebyshev"]),
    *(plain(mva.pdist, square, metric=m) for m in ["seuclidean", "mahalanobis", "gower"]),
    *(plain(mva.pdist, square, metric=m).but(shifts=False) for m in ["cosine", "braycurtis"]),
    plain(mva.pdist, square, metric="jaccard").but(given=categories),
    after(mva.cdist, same, same, 1),
    on_pairs(plain(mva.squareform, same, 1)),
    plain(mva.dissimilarity, lambda found: found.square(), 1),
    plain(mva.similarity, coefficient="correlation"),
    on_pairs(plain(mva.Dissimilarity, lambda found: found.square(), 1)),
    plain(mva.Dissimilarity, lambda found: found.square(), 1).but(given=distances),
    plain(mva.Dissimilarity.from_similarity, lambda found: found.square(), 1).but(given=closeness),
    *(plain(mva.linkage, heights, 1, method=method) for method in SHORTHANDS),
    *(on_pairs(plain(getattr(hierarchy, method), heights, 1)) for method in SHORTHANDS),
    plain(hierarchy.linkage_vector, heights, 1, method="ward"),
    plain(hierarchy.fclusterdata, together, t=3, criterion="maxclust"),
    HCLUST,
    *(plain(mva.hclust, heights, 1, method=method) for method in ["ward", "flexible"]),
    plain(mva.diana, heights, 1),
    plain(mva.mst, lambda tree: np.sort(tree.lengths), 1),
    on_tree(plain(mva.Tree, heights, 1)),
    on_tree(plain(hierarchy.cut_tree, together, n_clusters=3)),
    on_tree(plain(hierarchy.cophenet, square, 1)),
    on_tree(plain(hierarchy.dendrogram, lambda d: np.sort(d["dcoord"], None), 1, no_plot=True)),
    after(hierarchy.optimal_leaf_ordering, tree_of, heights, 1),
    after(hierarchy.is_isomorphic, labels_of).but(given=labels_of),
    member(HCLUST, "cophenetic_correlation"),
    member(HCLUST, "reorder", heights, 1),
    KMEANS,
    *(plain(mva.kmeans, together, k=3, n_init=4, algorithm=a) for a in ["lloyd", "macqueen"]),
    member(KMEANS, "predict", together),
    KMEDOIDS,
    on_pairs(KMEDOIDS),
    member(KMEDOIDS, "predict", together),
    MIXTURE,
    member(MIXTURE, "predict", together),
    member(MIXTURE, "predict_probabilities", lambda found: found @ found.T),
    member(MIXTURE, "log_density", lambda found: found - found.max()),
    with_labels(mva.silhouette, lambda found: found.widths),
    with_labels(mva.medoids, lambda found: found.sums, 1),
    after(mva.compare_labels, lambda t: categories(t)[:, 0], lambda c: c.adjusted_rand).but(
        given=labels_of
    ),
    plain(mva.choose_k, lambda c: c.wss, 2, ks=[2, 3], n_init=4, n_references=2).but(**LAPACK),
    plain(mva.stability, together, k=3, n_init=4, n_splits=2, n_bootstraps=2),
    PCA,
    member(PCA, "transform", same, 1),
    member(
        PCA, "inverse_transform", apart, 1, tolerance=1e-8, given=lambda table: PCA(table).scores
    ),
    plain(mva.pca_from_covariance, lambda fit: fit.sdev, 1).but(given=covariance, **LAPACK),
    CLASSICAL,
    on_pairs(CLASSICAL),
    CITYBLOCK,
    *(member(fit, "transform", apart, 1) for fit in [CLASSICAL, CITYBLOCK, METRIC, NONMETRIC]),
    METRIC,
    NONMETRIC,
    PROFILES,
    member(PROFILES, "transform", apart),
    MULTIPLE,
    member(MULTIPLE, "transform", apart),
    PROCRUSTES,
    member(PROCRUSTES, "transform", apart, 1, tolerance=1e-8),
    plain(mva.isotonic_regression, lambda fit: fit.blocks).but(given=lambda table: table[:, 3]),
    estimated(estimators.AgglomerativeClustering(3), "fit_predict", together),
    estimated(estimators.KMeans(3, n_init=4, random_state=0), "fit_predict", together),
    estimated(estimators.KMedoids(3, n_init=4, random_state=0), "fit_predict", together),
    estimated(
        estimators.GaussianMixture(
            3, covariance_type="diag", reg_covar=0, n_init=4, random_state=0
        ),
        "fit_predict",
        together,
    ).but(**ITERATED),
    estimated(estimators.MDS(3, n_init=1, init="classical_mds"), "fit_transform", apart, 1).but(
        **ITERATED
    ),
]


# For the methods of results that need something other than a table.
ARGUMENTS = {"cut": (3,), "biplot": (1,), "calibrated_axes": ((0, 1),), "sample": (3,)}

# What each figure is drawn from.
FIGURES = {
    **dict.fromkeys(["heatmap", "pairs"], lambda table: table[:, :2]),
    **dict.fromkeys(["ordination", "biplot", "scree"], PCA),
    "dendrogram": HCLUST,
    "correspondence": PROFILES,
    "procrustes": PROCRUSTES,
    "shepard": NONMETRIC,
    "bic": MIXTURE,
    "elbow": partial(mva.choose_k, ks=[2, 3], n_init=4, n_references=2),
    "silhouette": with_labels(mva.silhouette),
}


def members(result):
    """By name, what a result of ours gives without a table: attributes, and methods' results."""
    if not type(result).__module__.startswith("fastmva"):
        return {}
    found = {}
    for name in dir(result):
        if name[0] == "_" or (name == "sse_increases" and result.method != "ward"):
            continue
        value, arguments = getattr(result, name), ARGUMENTS.get(name, ())
        if not inspect.isroutine(value):
            found[name] = value
        elif inspect.ismethod(value) and takes(value, arguments):
            found[name] = value(*arguments)
    return found


def takes(function, arguments):
    try:
        return inspect.signature(function).bind(*arguments) is not None
    except TypeError:
        return False


def every_call(*but, only=""):
    """Parametrise a test by the calls, whose names start with `only` and not with `but`."""
    calls = [call for call in CALLS if call.name.startswith(only) and not call.name.startswith(but)]
    return pytest.mark.parametrize("call", calls, ids=lambda call: call.name)
