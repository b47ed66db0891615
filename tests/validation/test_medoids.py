import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform

import fastmva
from tests.support.reference import book_table

pytestmark = pytest.mark.kernel


@pytest.mark.parametrize("clusters", [1, 3, 150, 500])
def test_medoids_have_the_least_sum(clusters):
    rng = np.random.default_rng(0)
    table, labels = rng.integers(9, size=(500, 6)), rng.permutation(500) % clusters
    condensed = pdist(table, "cityblock")
    sums = (squareform(condensed) * (labels[:, None] == labels)).sum(axis=1)
    expected = [np.where(labels == c, sums, np.inf).argmin() for c in range(clusters)]
    for data, metric in [(table, "cityblock"), (condensed, None)]:
        found = fastmva.medoids(data, labels, metric=metric)
        assert_array_equal(found, expected)
        assert found.loss == sums[expected].sum()


def test_means_are_in_the_table_s_units_and_named():
    iris = book_table("iris")
    table, species = iris.iloc[:, :4], iris.iloc[:, 4]
    found = fastmva.medoids(table, species, metric="minkowski", p=3, w=[1, 0, 5, 2])
    frame = found.to_frame()
    assert_allclose(frame[table.columns], table.groupby(species).mean(), rtol=1e-14)
    assert species[frame["medoid"]].tolist() == frame.index.tolist()
    assert "setosa" in repr(found)


def test_dissimilarities_have_no_means():
    found = fastmva.medoids([1.0, 2, 4], ["a", "a", "a"])
    assert found.means is None
    assert found.to_frame().to_dict("list") == {"size": [3], "medoid": [0]}
