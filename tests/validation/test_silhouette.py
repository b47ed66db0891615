import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_samples

import fastmva
from fastmva._base.labels import read_labels
from fastmva.distance._data import read_data
from fastmva.validation._silhouette import silhouettes
from tests.support.reference import case_data, cases

pytestmark = pytest.mark.kernel


def labelled(rows, columns, clusters):
    rng = np.random.default_rng(rows)
    return rng.normal(size=(rows, columns)), rng.permutation(rows) % clusters


@pytest.mark.parametrize("case", cases("silhouette"))
def test_gives_r_s_widths_and_neighbors(case):
    data, metric = case_data(case)
    found, expected = (
        fastmva.silhouette(data, case["params"]["labels"], metric=metric),
        case["result"],
    )
    assert_allclose(found.widths, expected["width"], atol=1e-13)
    assert_array_equal(found.neighbors, expected["neighbor"])
    assert_allclose(found.cluster_means, expected["cluster_mean_width"], atol=1e-13)
    assert found.mean == pytest.approx(expected["mean_width"], abs=1e-13)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
@pytest.mark.parametrize("shape", [(3, 1, 2), (64, 2, 5), (65, 3, 40), (129, 7, 2), (701, 33, 9)])
def test_agrees_with_scikit_learn_from_every_kind_of_data(shape, metric):
    table, labels = labelled(*shape)
    condensed = pdist(table, metric)
    expected = silhouette_samples(squareform(condensed), labels, metric="precomputed")
    forms = [(table, metric), (condensed, None), (squareform(condensed), "precomputed")]
    for data, given in forms:
        assert_allclose(fastmva.silhouette(data, labels, metric=given).widths, expected, atol=1e-12)
    narrow = fastmva.silhouette(condensed.astype(np.float32), labels)
    assert_allclose(narrow.widths, expected, atol=1e-6)


@pytest.mark.parametrize("stored", [False, True])
def test_bits_depend_on_neither_threads_nor_memory(stored):
    table, labels = labelled(2200, 30, 7)
    data = pdist(table) if stored else table
    expected = fastmva.silhouette(data, labels).widths
    for threads in (1, 2, 5):
        for max_memory in (None, 100_000):
            with fastmva.config(threads=threads, max_memory=max_memory):
                assert_array_equal(fastmva.silhouette(data, labels).widths, expected)


def test_several_partitions_in_one_pass():
    table, labels = labelled(300, 4, 12)
    partitions = [labels % k for k in (2, 12, 5)]
    found = silhouettes(read_data(table, None, {}), [read_labels(p) for p in partitions])
    for one, partition in zip(found, partitions, strict=True):
        assert_allclose(one.widths, silhouette_samples(table, partition), atol=1e-12)
        assert_array_equal(one.neighbors, fastmva.silhouette(table, partition).neighbors)


def test_shift_and_scale_change_nothing():
    table, labels = labelled(250, 30, 3)
    far = table + 1e8
    expected = fastmva.silhouette(far - 1e8, labels).widths
    for moved in (far, (far - 1e8) * 2.0**30, (far - 1e8) * 2.0**-30):
        assert_allclose(fastmva.silhouette(moved, labels).widths, expected, atol=1e-12)


def test_identical_items_and_lone_items_have_width_zero():
    assert not fastmva.silhouette(np.ones((4, 2)), [0, 0, 1, 1]).widths.any()
    assert not fastmva.silhouette([[0], [1], [5]], [0, 1, 2]).widths.any()


def test_a_series_is_matched_by_name_and_names_are_kept():
    table = pd.DataFrame({"x": [0, 1, 4, 6]}, index=list("pqrs"))
    labels = pd.Series(["b", "a", "b", "a"], index=list("sprq"))
    frame = pickle.loads(pickle.dumps(fastmva.silhouette(table, labels))).to_frame()
    assert frame.loc["p"].tolist() == ["a", "b", 0.8]


@pytest.mark.parametrize("bad", [np.nan, np.inf, -1])
@pytest.mark.parametrize("position", [0, 150, -1])
def test_bad_entries_are_named(bad, position):
    table, labels = labelled(200, 2, 3)
    condensed = pdist(table)
    condensed[position] = bad
    with pytest.raises(ValueError, match="between items"):
        fastmva.silhouette(condensed, labels)


def test_sums_that_overflow_and_one_cluster_are_refused():
    with pytest.raises(ValueError, match="Rescale"):
        fastmva.silhouette(np.full(6, 1e308), [0, 0, 1, 1])
    with pytest.raises(ValueError, match="at least two"):
        fastmva.silhouette([[0], [1]], [3, 3])
