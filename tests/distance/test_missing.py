"""nan_policy="omit"."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import distance

from fastmva import pdist, similarity
from tests.support.distances import COEFFICIENTS, abundances, by_definition, counts, each_pair

pytestmark = pytest.mark.kernel

TABLE = abundances(45, 40)
TABLE[np.random.default_rng(1).random(TABLE.shape) < 0.15] = np.nan
#: The power of the number of columns by which each metric grows.
GROWTH = {
    "euclidean": 0.5,
    "minkowski": 1 / 3,
    **dict.fromkeys(["sqeuclidean", "cityblock", "canberra"], 1),
    **dict.fromkeys(["chebyshev", "braycurtis", "hamming", "cosine", "correlation", "dice"], 0),
}


@pytest.mark.parametrize("metric", GROWTH)
@pytest.mark.parametrize("w", [None, np.arange(40) % 3])
def test_pairs_use_their_common_columns(metric, w):
    options = {"p": 3} if metric == "minkowski" else {}
    weights = np.ones(40) if w is None else w

    def measure(x, y):
        both = ~np.isnan(x + y)
        if metric == "dice":
            return 1 - COEFFICIENTS["dice"](*counts(x[both], y[both], weights[both]))
        common = getattr(distance, metric)(x[both], y[both], w=weights[both], **options)
        return common * (weights.sum() / weights[both].sum()) ** GROWTH[metric]

    found = pdist(TABLE, metric, nan_policy="omit", w=w, **options)
    assert_allclose(found, each_pair(TABLE, measure), rtol=1e-12)


def test_tanimoto_and_seuclidean():
    pair = TABLE[:2, ~np.isnan(TABLE[0] + TABLE[1])]
    assert_allclose(
        pdist(TABLE[:2], "tanimoto", nan_policy="omit"), by_definition(pair, "tanimoto")
    )
    scores = TABLE / np.nanstd(TABLE, axis=0, ddof=1)
    assert_allclose(
        pdist(TABLE, "seuclidean", nan_policy="omit"), pdist(scores, nan_policy="omit"), rtol=1e-12
    )


def test_correlation_between_variables_is_pairwise_complete_at_any_offset():
    far = TABLE + 1e8
    found = similarity(far, "correlation", between="columns", nan_policy="omit")
    assert_allclose(found, pd.DataFrame(far - 1e8).corr(), atol=1e-14)


def test_masked_and_null_cells_are_missing():
    for table in (np.ma.masked_invalid(TABLE), pd.DataFrame(TABLE).astype("Float64")):
        assert_array_equal(pdist(table, nan_policy="omit"), pdist(TABLE, nan_policy="omit"))


@pytest.mark.parametrize("metric", ["euclidean", "chebyshev", "cosine", "jaccard"])
def test_a_pair_with_nothing_in_common_is_named(metric):
    table = pd.DataFrame([[1, 2], [1, None], [None, 2]], index=list("abc"))
    with pytest.raises(ValueError, match=r"rows 'b' and 'c' .* no values in common"):
        pdist(table, metric, nan_policy="omit")


def test_a_row_that_is_constant_on_the_common_columns_is_refused():
    with pytest.raises(ValueError, match="rows 0 and 1 is not defined"):
        pdist([[5, 0.1, 0.1, 0.1], [np.nan, 1, 2, 4]], "correlation", nan_policy="omit")


def test_metrics_that_need_whole_rows_say_so():
    with pytest.raises(ValueError, match="cannot leave out"):
        pdist(TABLE, "hellinger", nan_policy="omit")
