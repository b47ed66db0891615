"""What scikit-learn expects of every estimator."""

import inspect

import numpy as np
import pytest
from sklearn import cluster, manifold, mixture
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import fastmva
from fastmva.estimators import MDS, AgglomerativeClustering, GaussianMixture, KMeans, KMedoids

X, TRUTH = make_blobs(150, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)


def excused(estimator):
    """The checks that scikit-learn's own estimator is excused too."""
    if isinstance(estimator, KMeans):
        return {"check_sample_weight_equivalence_on_dense_data": "weights change the random starts"}
    return {}


@parametrize_with_checks(
    [
        AgglomerativeClustering(),
        KMeans(2),
        KMedoids(2),
        GaussianMixture(),
        GaussianMixture(covariance_type="VEI"),
        MDS(n_init=2),
        MDS(n_init=2, metric="precomputed"),
    ],
    expected_failed_checks=excused,
)
def test_check_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (AgglomerativeClustering, cluster.AgglomerativeClustering),
        (KMeans, cluster.KMeans),
        (GaussianMixture, mixture.GaussianMixture),
        (MDS, manifold.MDS),
    ],
)
def test_every_parameter_and_method_of_the_twin_is_there(ours, theirs):
    assert set(inspect.signature(theirs).parameters) <= set(inspect.signature(ours).parameters)
    assert {name for name in dir(theirs) if not name.startswith("_")} <= set(dir(ours))


@pytest.mark.parametrize(
    ("estimator", "option", "value"),
    [
        (AgglomerativeClustering, "connectivity", np.eye(150)),
        (AgglomerativeClustering, "memory", "cache"),
        (AgglomerativeClustering, "distance_threshold", 1.0),
        (AgglomerativeClustering, "n_clusters", 151),
        (KMeans, "tol", -1),
        (KMeans, "verbose", 1),
        (KMeans, "algorithm", "full"),
        (KMeans, "n_init", 0),
        (KMeans, "random_state", -1),
        (KMedoids, "method", "alternate"),
        (KMedoids, "init", "heuristic"),
        (GaussianMixture, "reg_covar", -1),
        (GaussianMixture, "means_init", np.zeros((1, 2))),
        (GaussianMixture, "warm_start", True),
        (GaussianMixture, "init_params", "random"),
        (GaussianMixture, "covariance_type", "VIV"),
        (MDS, "verbose", 2),
        (MDS, "init", "pca"),
        (MDS, "dissimilarity", "cosine"),
    ],
)
def test_what_is_not_supported_is_refused(estimator, option, value):
    with pytest.raises(ValueError, match=option):
        estimator(**{option: value}).fit(X)


@pytest.mark.parametrize("estimator", [AgglomerativeClustering, KMeans, KMedoids, GaussianMixture])
def test_at_the_end_of_a_pipeline(estimator):
    labels = make_pipeline(StandardScaler(), estimator(3)).fit_predict(X)
    assert fastmva.hierarchy.is_isomorphic(labels, TRUTH)


def test_a_map_at_the_end_of_a_pipeline():
    points = make_pipeline(StandardScaler(), MDS(n_init=1)).fit_transform(X)
    np.testing.assert_allclose(fastmva.pdist(points), fastmva.pdist(X / X.std(axis=0)), atol=1e-7)


@pytest.mark.parametrize("estimator", [KMeans, KMedoids])
def test_frames_as_output(estimator):
    model = estimator(3).set_output(transform="pandas").fit(X)
    distances = model.transform(X)
    assert list(distances) == [f"{estimator.__name__.lower()}{j}" for j in range(3)]
    np.testing.assert_array_equal(distances.to_numpy().argmin(axis=1), model.predict(X))


@pytest.mark.parametrize(
    ("estimator", "table", "option", "scoring"),
    [
        (KMeans(), X, "n_clusters", "adjusted_rand_score"),
        (KMedoids(), X, "n_clusters", "adjusted_rand_score"),
        (KMedoids(metric="precomputed"), fastmva.cdist(X, X), "n_clusters", "adjusted_rand_score"),
        (GaussianMixture(covariance_type="EII"), X, "n_components", lambda m, X, _: -m.bic(X)),
    ],
)
def test_a_grid_search_finds_the_three_clusters(estimator, table, option, scoring):
    search = GridSearchCV(estimator, {option: [2, 3, 5]}, scoring=scoring, cv=KFold(3))
    assert search.fit(table, TRUTH).best_params_ == {option: 3}


def test_a_random_state_is_drawn_from():
    def start(random_state):
        return KMeans(20, n_init=1, random_state=random_state).fit(X).inertia_

    shared = np.random.RandomState(1)
    assert start(np.random.RandomState(1)) == start(shared) != start(shared)
    assert start(5) == fastmva.kmeans(X, 20, n_init=1, rng=5).total_wss
