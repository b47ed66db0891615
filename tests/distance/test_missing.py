"""nan_policy="omit"."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial import distance

from fastmva import linkage, pdist, similarity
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
    masked = np.ma.array(np.nan_to_num(TABLE), mask=np.isnan(TABLE))
    for table in (masked, list(masked), pd.DataFrame(TABLE).astype("Float64")):
        assert_array_equal(pdist(table, nan_policy="omit"), pdist(TABLE, nan_policy="omit"))


@pytest.mark.parametrize(
    "metric", ["euclidean", "chebyshev", "cosine", "jaccard", "chord", "jensenshannon"]
)
def test_a_pair_with_nothing_in_common_is_named(metric):
    table = pd.DataFrame([[1, 2], [1, None], [None, 2]], index=list("abc"))
    with pytest.raises(ValueError, match=r"rows 'b' and 'c' .* no values in common"):
        pdist(table, metric, nan_policy="omit")


def test_a_row_that_is_constant_on_the_common_columns_is_refused():
    with pytest.raises(ValueError, match="rows 0 and 1 is not defined"):
        pdist([[5, 0.1, 0.1, 0.1], [np.nan, 1, 2, 4]], "correlation", nan_policy="omit")


PROFILES = ["spearman", "chord", "hellinger", "jensenshannon"]


@pytest.mark.parametrize("metric", PROFILES)
def test_profiles_are_taken_over_the_common_columns(metric):
    def measure(x, y):
        return by_definition(np.array([x, y])[:, ~np.isnan(x + y)], metric)[0]

    expected = each_pair(TABLE, measure)
    for scale in (1, 1e300, 1e-300):
        assert_allclose(pdist(TABLE * scale, metric, nan_policy="omit"), expected, rtol=1e-12)


def test_spearman_between_variables_is_pairwise_complete():
    found = similarity(TABLE, "spearman", between="columns", nan_policy="omit")
    assert_allclose(found, pd.DataFrame(TABLE).corr("spearman"), atol=1e-14)


def test_chisquare_weighs_the_common_columns_by_their_means():
    def measure(x, y):
        both = ~np.isnan(x + y)
        x, y, means = x[both], y[both], np.nanmean(TABLE, axis=0)[both]
        return distance.euclidean(x / x.sum(), y / y.sum(), w=means.sum() / means)

    found = pdist(TABLE, "chisquare", nan_policy="omit")
    assert_allclose(found, each_pair(TABLE, measure), rtol=1e-12)


@pytest.mark.parametrize("is_given", [False, True])
def test_mahalanobis_uses_the_covariances_of_the_common_columns(is_given):
    table = TABLE[:, :6] * 10.0 ** np.arange(6)
    covariances = np.cov(table[~np.isnan(table).any(axis=1)].T)

    def measure(x, y):
        both = ~np.isnan(x + y)
        inverse = np.linalg.inv(covariances[np.ix_(both, both)])
        return distance.mahalanobis(x[both], y[both], inverse) * np.sqrt(6 / both.sum())

    options = {"VI": np.linalg.inv(covariances)} if is_given else {}
    found = pdist(table, "mahalanobis", nan_policy="omit", **options)
    assert_allclose(found, each_pair(table, measure), rtol=1e-11)


def test_mahalanobis_needs_enough_whole_rows():
    with pytest.raises(ValueError, match="0 items without missing values are too few"):
        pdist(TABLE, "mahalanobis", nan_policy="omit")


@pytest.mark.parametrize("metric", [*PROFILES, "chisquare", "mahalanobis"])
def test_methods_see_the_same_entries(metric):
    table = abundances(2100, 14, density=1)
    table[np.random.default_rng(0).random(table.shape) < 0.05] = np.nan
    found = linkage(table, "single", metric, nan_policy="omit")
    expected = hierarchy.single(pdist(table, metric, nan_policy="omit"))
    assert_allclose(found[:, 2], expected[:, 2], rtol=1e-12)
