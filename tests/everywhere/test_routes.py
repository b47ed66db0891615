"""A method gives one answer, whichever way its dissimilarities reach it."""

from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import fastmva as mva
from tests.everywhere.calls import SHORTHANDS, apart, assert_close, heights, together, tree_of

pytestmark = pytest.mark.kernel


def thirds(table):
    return np.arange(len(table)) % 3


def linkage(method):
    return lambda _, data, **how: heights(mva.hclust(data, method, **how))


METHODS = {
    **{method: linkage(method) for method in [*SHORTHANDS, "flexible"]},
    "diana": lambda _, data, **how: heights(mva.diana(data, **how)),
    "mst": lambda _, data, **how: mva.mst(data, **how).lengths,
    "correlation": lambda t, data, **how: mva.Tree(tree_of(t)).cophenetic_correlation(data, **how),
    "reorder": lambda t, data, **how: np.sort(
        squareform(pdist(t[mva.Tree(tree_of(t)).reorder(data, **how).order])).diagonal(1)
    ),
    "kmedoids": lambda _, data, **how: together(mva.kmedoids(data, 3, n_init=2, **how)),
    "silhouette": lambda t, data, **how: mva.silhouette(data, thirds(t), **how).widths,
    "medoids": lambda t, data, **how: mva.medoids(data, thirds(t), **how).sums,
    "classical_mds": lambda _, data, **how: apart(mva.classical_mds(data, **how)),
    "metric_mds": lambda _, data, **how: apart(mva.metric_mds(data, n_init=1, max_iter=5, **how)),
    "nonmetric_mds": lambda _, d, **how: apart(mva.nonmetric_mds(d, n_init=1, max_iter=5, **how)),
}


def any_table(seed):
    """Of about 10, 100 or 300 rows and 2, 20 or 200 columns, with heavy tails."""
    rng = np.random.default_rng(seed)
    rows, columns = [10, 100, 300][seed // 3], [2, 20, 200][seed % 3]
    shape = rng.integers([rows, columns], [1.3 * rows, 1.5 * columns], endpoint=True)
    return rng.standard_t(4, shape) * rng.lognormal(size=shape[1])


@pytest.mark.filterwarnings("ignore:.*(max_iter|converge)")
@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("seed", range(9))
def test_tables_and_matrices_agree(name, seed):
    table = any_table(seed)
    method, condensed = partial(METHODS[name], table), pdist(table)
    expected, tolerance = method(condensed), 1e-6 if "mds" in name else 1e-10
    routes = {
        "table": partial(method, table),
        "sparse": partial(method, sparse.csr_array(table)),
        "weights": partial(method, table / 2, w=np.full(table.shape[1], 4)),
        "square": partial(method, squareform(condensed), metric="precomputed"),
        "Dissimilarity": partial(method, mva.Dissimilarity(condensed)),
    }
    for route in routes.values():
        assert_close(route(), expected, tolerance)
