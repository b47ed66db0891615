import pickle
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist

import fastmva
from fastmva import stability
from tests.support.partitions import blobs

RULES = {
    "single": lambda new, members: cdist(new, members).min(axis=1),
    "complete": lambda new, members: cdist(new, members).max(axis=1),
    "average": lambda new, members: cdist(new, members).mean(axis=1),
    "ward": lambda new, members: cdist(new, [members.mean(axis=0)])[:, 0],
}


def clusters_of(X, rows, k, method):
    labels = cut_tree(linkage(X[rows], method), k)[:, 0]
    return [rows[labels == j] for j in range(k)]


def plain_strength(X, halves, k, method):
    strengths = []
    for test, training in (halves, halves[::-1]):
        scores = [RULES[method](X, X[members]) for members in clusters_of(X, training, k, method)]
        predicted = np.argmin(scores, axis=0)
        together = [
            [a == b for a, b in combinations(predicted[members], 2)] or [False]
            for members in clusters_of(X, test, k, method)
        ]
        strengths.append(min(map(np.mean, together)))
    return np.mean(strengths)


@pytest.mark.parametrize("method", RULES)
@pytest.mark.parametrize("form", ["table", "condensed", "square"])
def test_agrees_with_the_definitions(method, form):
    X, k, rng = blobs(81, 2, 4, spread=4), 3, np.random.default_rng(7)
    data = {"table": X, "condensed": pdist(X), "square": cdist(X, X)}[form]
    metric = "precomputed" if form == "square" else None
    found = stability(data, k, method=method, n_splits=6, n_bootstraps=6, rng=7, metric=metric)

    splits = [list(map(np.sort, np.array_split(rng.permutation(81), 2))) for _ in range(6)]
    assert_allclose(found.strengths, [plain_strength(X, halves, k, method) for halves in splits])
    assert_allclose(found.prediction_strength, found.strengths.mean())
    for similarities in found.jaccards:
        drawn = np.unique(rng.integers(81, size=81))
        matches = list(map(set, clusters_of(X, drawn, k, method)))
        for j, similarity in enumerate(similarities):
            own = set(drawn[found.labels[drawn] == j])
            expected = max(len(own & match) / len(own | match) for match in matches)
            assert_allclose(similarity, expected if own else np.nan)
    assert_allclose(found.jaccard, np.nanmean(found.jaccards, axis=0))


@pytest.mark.parametrize(("method", "metric"), [("kmeans", None), ("kmedoids", "cityblock")])
def test_tells_real_clusters_from_arbitrary_ones(method, metric):
    X = blobs(200, 5, 3, spread=8)
    real, split = (stability(X, k, method=method, metric=metric) for k in (3, 4))
    assert (real.prediction_strength, *real.jaccard, *real.dissolved) == (1, 1, 1, 1, 0, 0, 0)
    assert split.prediction_strength < 0.7
    assert split.jaccard.min() < 0.75


@pytest.mark.parametrize("method", ["kmedoids", "average"])
def test_any_table_gives_the_result_of_its_dissimilarities(method):
    X = np.maximum(blobs(60, 6, 3), 0) + np.eye(6)[0]
    options = {"method": method, "n_splits": 3, "n_bootstraps": 3}
    for table, metric in ((csr_array(X), "cosine"), (X, "gower"), (X, "mahalanobis")):
        found = stability(table, 3, metric=metric, **options)
        expected = stability(fastmva.dissimilarity(table, metric), 3, **options)
        assert_array_equal(found.strengths, expected.strengths)
        assert_array_equal(found.jaccards, expected.jaccards)


def test_scaling_reveals_clusters_in_a_small_column():
    X = np.random.default_rng(0).normal(size=(120, 3)) * [1000, 1000, 1]
    X[:60, 2] += 40
    assert stability(X, 2, scale="range").prediction_strength == 1
    assert stability(X, 2).prediction_strength < 0.9


@pytest.mark.parametrize("method", ["kmeans", "kmedoids"])
def test_a_resample_may_have_fewer_distinct_items_than_clusters(method):
    found = stability([[0]] * 9 + [[5]] * 9 + [[20]], 3, method=method)
    assert found.prediction_strength == 0
    assert_array_equal(found.jaccard, [1, 1, 1])
    assert np.isnan(found.jaccards[:, found.labels[-1]]).any()


def test_the_result_repeats_prints_and_pickles():
    first, second = (stability(blobs(50, 2, 1), 2, n_splits=3, n_bootstraps=4) for _ in range(2))
    assert pickle.dumps(first) == pickle.dumps(second)
    assert first.to_frame()["size"].sum() == 50
    assert repr(first).splitlines()[2].split() == ["size", "jaccard", "dissolved"]


def test_each_half_must_have_k_items():
    with pytest.raises(ValueError, match="only 2 items"):
        stability([[0], [1], [2], [3], [4]], 3)
