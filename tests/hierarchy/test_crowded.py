"""Input on which each merge takes away the nearest neighbour of many clusters."""

from functools import cache

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.spatial.distance import pdist

import fastmva
from fastmva.distance._data import read_data
from fastmva.hierarchy._agglomerate import agglomerate
from tests.support.linkage import assert_replays, assert_same_tree, naive_linkage
from tests.support.shapes import noise, rng

pytestmark = pytest.mark.kernel

ROWS = 2100


@cache
def two_sides():
    """Items are near only to those of the other side, and agree on who is nearest."""
    i, j = np.triu_indices(ROWS, 1)
    jitter = rng().random(len(i))
    return np.where((i < ROWS // 2) != (j < ROWS // 2), 1 + (j + jitter / 2) / ROWS, 3 + jitter)


@pytest.mark.parametrize("method", ["centroid", "median", "flexible"])
def test_two_sides(method, mapped):
    expected = naive_linkage(two_sides(), method)
    for data in two_sides(), mapped(two_sides()):
        assert_same_tree(fastmva.linkage(data, method), expected)
    if method == "flexible":
        lower, items = expected[:900], read_data(two_sides(), None, {})
        assert_same_tree(agglomerate(items, method, up_to=lower[-1, 2] * (1 + 1e-11)), lower)


def test_distances_that_depend_only_on_the_later_item():
    nested = 1500.0 - np.triu_indices(1500, 1)[1]
    assert_replays(fastmva.linkage(nested, "flexible"), nested, "flexible")


@pytest.mark.parametrize("method", ["centroid", "median"])
def test_a_table_whose_hubs_pair_off(method):
    """Each hub is the nearest of all the spokes, until it joins a twin and moves away."""
    hubs, spokes = 100, 800
    simplex = (np.eye(hubs) - 1 / hubs) * np.sqrt(1 - np.linspace(0.5, 0.1, hubs) / hubs)[:, None]
    to_twins = np.diag(np.sqrt(1 + (simplex**2).sum(axis=1) - 1e-6))
    pairs = np.block([[simplex, 0 * to_twins], [simplex, to_twins]])
    table = block_diag(np.diag(1 + 1e-8 * noise(spokes, 1)[:, 0]), pairs)
    assert_replays(fastmva.linkage(table, method), pdist(table), method)
