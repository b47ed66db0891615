import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score, rand_score

import fastmva


@pytest.mark.parametrize(
    ("size", "k"), [(1, 1), (2, 2), (30, 1), (50, 4), (300, 200), (200_000, 2)]
)
def test_agrees_with_scikit_learn_and_pandas(size, k):
    rng = np.random.default_rng(0)
    a = rng.integers(k, size=size)
    b = np.where(rng.random(size) < 0.6, a, rng.integers(-1, k, size=size))
    found = fastmva.compare_labels(a, b)
    assert found.adjusted_rand == pytest.approx(adjusted_rand_score(a, b), abs=1e-15)
    assert found.rand == pytest.approx(rand_score(a, b), abs=1e-15)
    assert_array_equal(found.table, pd.crosstab(a, b))


def test_many_clusters_need_no_table():
    found = fastmva.compare_labels(np.arange(300_000), np.arange(300_000)[::-1])
    assert found.adjusted_rand == 1
    assert "300,000" in repr(found)


def test_series_are_matched_by_index():
    a = pd.Series([0, 0, 1, 1], index=list("pqrs"))
    found = fastmva.compare_labels(a, pd.Series(list("xyxy"), index=list("prqs")))
    assert found.adjusted_rand == 1
    assert found.to_frame().loc[1, "y"] == 2
