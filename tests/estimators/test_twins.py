"""The same call gives what scikit-learn's estimator gives."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from sklearn import cluster, manifold, mixture
from sklearn.datasets import make_blobs

import fastmva
from fastmva.estimators import MDS, AgglomerativeClustering, GaussianMixture, KMeans, KMedoids
from fastmva.hierarchy import is_isomorphic
from fastmva.partition.mixtures._models import MULTIVARIATE

X, NEW = np.split(make_blobs(330, 3, cluster_std=[1, 1.5, 2], random_state=2)[0], [300])


@pytest.mark.parametrize(
    "options",
    [
        {"n_clusters": 7},
        {"n_clusters": 4, "linkage": "single", "metric": "l2"},
        {"n_clusters": 5, "linkage": "average", "metric": "l1"},
        {"n_clusters": None, "linkage": "complete", "metric": "cosine", "distance_threshold": 0.2},
    ],
)
def test_agglomerative(options):
    ours = AgglomerativeClustering(**options).fit(X)
    theirs = cluster.AgglomerativeClustering(**options, compute_distances=True).fit(X)
    assert is_isomorphic(ours.labels_, theirs.labels_)
    assert_array_equal(ours.children_, np.sort(theirs.children_))
    assert_allclose(ours.distances_, theirs.distances_, atol=1e-14)
    for name in "n_clusters_", "n_leaves_", "n_connected_components_":
        assert getattr(ours, name) == getattr(theirs, name)


@pytest.mark.parametrize(("threshold", "count"), [(0, 4), (1, 3), (2, 2), (2.5, 1)])
def test_a_merge_at_the_threshold_is_not_made(threshold, count):
    model = AgglomerativeClustering(None, linkage="single", distance_threshold=threshold)
    assert model.fit([[0], [0], [1], [3]]).n_clusters_ == count


def test_ward_takes_precomputed_distances():
    ours = AgglomerativeClustering(6, metric="precomputed").fit_predict(cdist(X, X))
    assert is_isomorphic(ours, cluster.AgglomerativeClustering(6).fit_predict(X))


@pytest.mark.filterwarnings("ignore:kmeans had not converged")
@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "lloyd"},
        {"algorithm": "elkan"},
        {"algorithm": "lloyd", "max_iter": 2},
        {"algorithm": "lloyd", "init": lambda X, k, random_state: X[-k:].copy()},
    ],
)
@pytest.mark.parametrize("weights", [None, 2.5, np.arange(300) % 4])
def test_kmeans(options, weights):
    options = {"n_clusters": 5, "init": X[:5], "n_init": 1, "tol": 0} | options
    ours = KMeans(**options).fit(X, sample_weight=weights)
    theirs = cluster.KMeans(**options).fit(X, sample_weight=weights)
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)
    assert_allclose(ours.inertia_, theirs.inertia_)
    assert_allclose(ours.score(X, sample_weight=weights), -theirs.inertia_)
    for method in "predict", "transform", "score":
        assert_allclose(getattr(ours, method)(NEW), getattr(theirs, method)(NEW))


def test_kmedoids_finds_the_best_of_all_medoids():
    rows = X[:20].copy()
    distances = cdist(rows, rows, "cityblock")
    best = list(min(combinations(range(20), 3), key=lambda m: distances[:, m].min(axis=1).sum()))
    from_rows = KMedoids(3, "manhattan").fit(rows)
    from_matrix = KMedoids(3, "precomputed").fit(distances)
    rows[:] = 0
    expected = cdist(NEW, X[:20], "cityblock")
    for model, new in (from_rows, NEW), (from_matrix, expected):
        assert_array_equal(model.medoid_indices_, best)
        assert_array_equal(model.labels_, distances[:, best].argmin(axis=1))
        assert_allclose(model.inertia_, distances[:, best].min(axis=1).sum())
        assert_allclose(model.transform(new), expected[:, best])
        assert_allclose(model.score(new), -expected[:, best].min(axis=1).sum())
    assert_array_equal(from_rows.cluster_centers_, X[best])
    assert from_matrix.cluster_centers_ is None


@pytest.mark.parametrize("init", ["random", [0, 1, 2]])
def test_kmedoids_from_one_start(init):
    model = KMedoids(3, init=init).fit(X)
    assert model.result_.n_init == 1
    assert_array_equal(model.medoid_indices_, KMedoids(3).fit(X).medoid_indices_)


@pytest.mark.parametrize("covariance_type", ["full", "tied", "diag", "spherical"])
@pytest.mark.parametrize("init_params", ["auto", "kmeans"])
@pytest.mark.parametrize("reg_covar", [0, 0.3])
def test_gaussian_mixture(covariance_type, init_params, reg_covar):
    """Our fit is a fixed point of scikit-learn's EM."""
    options = {"n_components": 3, "covariance_type": covariance_type, "reg_covar": reg_covar}
    ours = GaussianMixture(init_params=init_params, tol=0, **options).fit(X)
    start = {f"{n}_init": getattr(ours, f"{n}_") for n in ("weights", "means", "precisions")}
    theirs = mixture.GaussianMixture(**start, **options).fit(X)
    matrices = "covariances", "precisions", "precisions_cholesky"
    for name in [*matrices, "weights", "means", "lower_bound"]:
        mine, twin = getattr(ours, f"{name}_"), getattr(theirs, f"{name}_")
        assert_allclose(mine, twin, atol=1e-9, strict=True, err_msg=name)
    for method in "predict", "predict_proba", "score_samples", "score", "aic", "bic":
        assert_allclose(getattr(ours, method)(NEW), getattr(theirs, method)(NEW), atol=1e-9)


@pytest.mark.parametrize("model", MULTIVARIATE)
def test_gaussian_mixture_takes_every_model(model):
    options = {"tol": 1e-7, "reg_covar": 1e-3}
    ours = GaussianMixture(2, covariance_type=model, init_params="auto", **options).fit(X)
    expected = fastmva.mixture(X, 2, model, **options)
    assert_array_equal(ours.covariances_, expected.covariances)
    assert_allclose(ours.bic(X), -expected.bic)


def test_more_starts_find_a_likelier_mixture():
    one, many = (GaussianMixture(8, init_params="kmeans", n_init=n).fit(X) for n in (1, 10))
    assert many.lower_bound_ > one.lower_bound_


def test_a_mixture_with_no_sound_start_is_refused():
    with pytest.raises(ValueError, match="No sound mixture"):
        GaussianMixture(3, n_init=2, reg_covar=0).fit(X[:8])


@pytest.mark.parametrize("covariance_type", ["full", "tied", "diag", "spherical"])
@pytest.mark.parametrize(
    "table",
    [
        np.random.default_rng(0).standard_t(1.5, size=(1000, 12)),
        np.random.default_rng(0).normal(size=(20, 12)),
        np.column_stack([X, np.ones(300), X[:, 0] > 0]),
    ],
    ids=["heavy tails", "few rows", "a constant and a flag"],
)
def test_reg_covar_props_up_what_would_collapse(table, covariance_type):
    """A step of scikit-learn's EM leaves our fit where it is."""
    options = {"n_components": 3, "covariance_type": covariance_type}
    ours = GaussianMixture(tol=1e-8, **options).fit(table)
    start = {f"{n}_init": getattr(ours, f"{n}_") for n in ("weights", "means")}
    precisions = ours.precisions_
    theirs = mixture.GaussianMixture(**start, precisions_init=precisions, **options).fit(table)
    assert ours.converged_
    assert_allclose(ours.lower_bound_, theirs.lower_bound_, rtol=1e-7)


@pytest.mark.parametrize(("init", "starts"), [("k-means++", 1), ("random", 10), (X[:3], 1)])
def test_kmeans_makes_as_many_starts_as_its_twin(init, starts):
    assert KMeans(3, init=init).fit(X).result_.n_init == starts


def test_kmeans_keeps_the_best_start_of_a_function():
    def first_rows(rows, k, random_state):
        return rows[random_state.permutation(len(rows))[:k]]

    options = {"init": first_rows, "algorithm": "lloyd", "tol": 0, "random_state": 1}
    best = KMeans(12, **options).fit(X).inertia_
    assert_allclose(best, cluster.KMeans(12, **options).fit(X).inertia_)
    assert best < KMeans(12, n_init=1, **options).fit(X).inertia_


def test_kmeans_takes_the_rows_of_a_matrix_of_distances():
    distances = cdist(X[:30], X[:30])
    options = {"n_clusters": 3, "init": distances[:3], "algorithm": "lloyd", "tol": 0}
    expected = cluster.KMeans(**options).fit_predict(distances)
    assert_array_equal(KMeans(**options).fit_predict(distances), expected)


def test_samples_come_in_order_of_their_components():
    model = GaussianMixture(3).fit(X)
    rows, labels = model.sample(6000)
    assert (np.diff(labels) >= 0).all()
    assert_allclose([rows[labels == j].mean(axis=0) for j in range(3)], model.means_, atol=0.2)


@pytest.mark.parametrize("normalized", [False, True])
def test_metric_scaling(normalized):
    distances, start = cdist(X[:40], X[:40], "minkowski", p=3), X[:40, :2]
    options = {"eps": 1e-13, "max_iter": 5000, "normalized_stress": normalized}
    ours = MDS(metric="minkowski", metric_params={"p": 3}, **options).fit(X[:40], init=start)
    start = ours.embedding_ + 0.01 * np.sin(start)
    points, stress = manifold.smacof(distances, init=start, n_init=1, **options)
    assert_allclose(ours.stress_, stress, rtol=1e-6)
    assert_allclose(pdist(ours.embedding_), pdist(points), atol=1e-3)
    assert_allclose(ours.dissimilarity_matrix_, distances)


@pytest.mark.parametrize(
    "options",
    [
        {"metric_mds": False, "metric": "precomputed"},
        {"metric": False, "dissimilarity": "precomputed", "n_jobs": -1},
    ],
)
def test_nonmetric_scaling_in_both_spellings(options):
    distances = cdist(X[:30], X[:30])
    ours = MDS(n_init=3, init="random", **options).fit(distances)
    expected = fastmva.nonmetric_mds(distances, metric="precomputed", init="random", n_init=3)
    assert_array_equal(ours.embedding_, expected.points)
    assert ours.stress_ == expected.stress


def test_the_two_spellings_may_not_disagree():
    with pytest.raises(ValueError, match="disagree"):
        MDS(metric="cosine", dissimilarity="euclidean").fit(X)
