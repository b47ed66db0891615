"""What reads dissimilarities piece by piece gives what it does from the finished matrix."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

import fastmva

pytestmark = pytest.mark.kernel

TABLE = np.random.default_rng(0).random((200, 40))
LABELS = np.arange(200) % 3
MIXED = pd.DataFrame(
    {"x": TABLE[:, 0], "y": TABLE[:, 1], "kind": pd.Categorical(TABLE[:, 2] > 0.5)}
)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (TABLE, {"metric": "correlation"}),
        (TABLE < 0.3, {"metric": "jaccard"}),
        (csr_array(TABLE * (TABLE < 0.3)), {"metric": "cosine"}),
        (np.where(TABLE < 0.05, np.nan, TABLE), {"nan_policy": "omit"}),
        (MIXED, {"metric": "gower"}),
    ],
)
def test_observations_agree_with_their_matrix(data, options):
    def results(data, **options):
        return (
            fastmva.silhouette(data, LABELS, **options).widths,
            fastmva.medoids(data, LABELS, **options).sums,
            fastmva.diana(data, **options).heights,
            tree.cophenetic_correlation(data, **options),
            tree.reorder(data, **options).order,
        )

    condensed = fastmva.pdist(data, **options)
    tree = fastmva.hclust(condensed)
    for found, expected in zip(results(data, **options), results(condensed), strict=True):
        assert_allclose(found, expected, rtol=1e-11, atol=1e-13)


def test_means_leave_out_missing_cells():
    table = [[1, np.nan], [3, 4], [7, np.nan]]
    found = fastmva.medoids(table, [0, 0, 1], nan_policy="omit")
    assert_array_equal(found.means, [[2, 4], [7, np.nan]])
