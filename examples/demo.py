"""Cluster a real table, check the tree against SciPy's, and race SciPy on a larger one."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.cluster import hierarchy

import fastmva

DATA = Path(__file__).parents[1] / "data"


def seconds(linkage: Callable[[np.ndarray, str], np.ndarray], table: np.ndarray) -> float:
    start = time.perf_counter()
    linkage(table, "average")
    return time.perf_counter() - start


fastmva.show_config()

pots = np.loadtxt(DATA / "book/pottery.csv", delimiter=",", skiprows=1, usecols=range(1, 10))
tree = fastmva.hclust(pots, "average")
sizes = np.bincount(tree.cut(height=4))
print(f"\n{len(pots)} Romano-British pots, cut at height 4, fall into groups of {sizes.tolist()}.")
np.testing.assert_allclose(tree.linkage, hierarchy.linkage(pots, "average"), rtol=1e-10)
print("The tree is the same as SciPy's.")

letters = np.loadtxt(DATA / "real/letters.csv.gz", delimiter=",", skiprows=1, usecols=range(1, 17))
print(f"\nAverage linkage of {len(letters):,} letter images (SciPy needs 3.2 GB for this):")
ours = seconds(fastmva.linkage, letters)
print(f"  fastmva {ours:6.2f} s")
theirs = seconds(hierarchy.linkage, letters)
print(f"  SciPy   {theirs:6.2f} s\nfastmva is {theirs / ours:.0f} times as fast.")
