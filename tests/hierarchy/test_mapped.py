"""Linkage of a memory-mapped matrix, which is read in passes from its first row to its last."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy.cluster import hierarchy as scipy_hierarchy
from scipy.spatial.distance import pdist

import fastmva
from fastmva.distance._data import read_data
from fastmva.hierarchy._agglomerate import agglomerate
from tests.support.linkage import (
    METHODS,
    REDUCIBLE,
    assert_replays,
    assert_same_tree,
    bytes_needed,
    naive_linkage,
)
from tests.support.shapes import TIED, UNTIED, star

ROWS = 2300
ALL_METHODS = [*METHODS, "flexible"]
TRACER = Path(__file__).parents[1] / "support" / "page_order.py"


@cache
def condensed(shape):
    return star(ROWS) if shape == "star" else pdist((UNTIED | TIED)[shape](ROWS))


@cache
def expected_tree(shape, method):
    link = naive_linkage if method == "flexible" else scipy_hierarchy.linkage
    return link(condensed(shape), method)


@pytest.mark.kernel
@pytest.mark.parametrize("shape", ["blobs", "plane", "hubs"])
def test_untied_input(shape, mapped):
    matrix = mapped(condensed(shape))
    for method in ALL_METHODS:
        assert_same_tree(fastmva.linkage(matrix, method), expected_tree(shape, method))


@pytest.mark.kernel
@pytest.mark.parametrize("method", ALL_METHODS)
def test_tied_input_replays_at_any_number_of_threads(method, mapped):
    matrix, trees = mapped(condensed("letters").astype(np.float32)), []
    for threads in (1, 3):
        with fastmva.config(threads=threads):
            trees.append(fastmva.linkage(matrix, method))
    np.testing.assert_array_equal(*trees)
    assert_replays(trees[0], matrix, method)


@pytest.mark.parametrize("method", REDUCIBLE)
def test_copies_that_no_shortlist_can_prove(method, mapped):
    matrix = mapped(pdist(np.tile(UNTIED["plane"](ROWS // 50), (50, 1))))
    assert_replays(fastmva.linkage(matrix, method), matrix, method)


@pytest.mark.parametrize("method", ["average", "flexible"])
def test_stopping_early(method, mapped):
    lower, items = (
        expected_tree("blobs", method)[:1500],
        read_data(mapped(condensed("blobs")), None, {}),
    )
    assert_same_tree(agglomerate(items, method, up_to=lower[-1, 2] * (1 + 1e-11)), lower)


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("shape", "method"), [("wide noise", "centroid"), ("wide noise", "median"), ("star", "average")]
)
def test_a_file_far_larger_than_the_budget(shape, method, mapped):
    matrix = mapped(condensed(shape))
    with fastmva.config(max_memory=matrix.nbytes / 3):
        assert_same_tree(fastmva.linkage(matrix, method), expected_tree(shape, method))


@pytest.mark.kernel
@pytest.mark.parametrize("method", ["ward", "centroid", "flexible"])
def test_a_job_that_cannot_fit_says_what_it_needs(method, mapped):
    matrix = mapped(condensed("blobs"))
    with fastmva.config(max_memory=3e6), pytest.raises(MemoryError, match="max_memory") as error:
        fastmva.linkage(matrix, method)
    with fastmva.config(max_memory=bytes_needed(error.value) + 10):
        assert_same_tree(fastmva.linkage(matrix, method), expected_tree("blobs", method))


@pytest.mark.parametrize("method", ["average", "centroid", "flexible"])
def test_a_faulty_entry_is_named(method, mapped):
    matrix = condensed("plane").copy()
    matrix[-2] = np.nan
    with pytest.raises(ValueError, match=f"{ROWS - 3}.*{ROWS - 1}"):
        fastmva.linkage(mapped(matrix), method)


@pytest.mark.skipif(sys.platform != "linux", reason="traces reads through Linux's signals")
@pytest.mark.parametrize(
    ("shape", "most_if_reducible"), [("blobs", 12), ("letters", 12), ("star", 60)]
)
def test_the_file_is_read_in_order(shape, most_if_reducible, mapped):
    """Looking up columns would make a pass for each item."""
    script = [sys.executable, TRACER, mapped(condensed(shape)).filename]
    passes = json.loads(subprocess.check_output([*script, *ALL_METHODS]))
    assert passes["single"] <= 2
    assert max(passes[method] for method in REDUCIBLE) <= most_if_reducible
    assert max(passes.values()) <= 60
