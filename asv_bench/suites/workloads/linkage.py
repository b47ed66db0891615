"""`linkage` beside SciPy and fastcluster, at the sizes that those can reach."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import fastmva

from .. import tables
from ..workload import Target, Workload, peer

FOLDING = ("complete", "average", "weighted", "ward")
INVERTING = ("centroid", "median")
METHODS = ("single", *FOLDING, *INVERTING)
INPUTS = ("condensed", "observations")
TABLES: dict[str, Callable[[int], np.ndarray]] = {
    "letters": lambda rows: tables.real("letters", rows),
    "uniform2": lambda rows: tables.uniform(rows, 2),
    "blobs32": lambda rows: tables.blobs(rows, 32),
    "noise128": lambda rows: tables.noise(rows, 128),
}
TIED = ("letters", "duplicates")
LARGE = 20_000


def same_tree(ours: np.ndarray, theirs: np.ndarray) -> bool:
    same_merges = np.array_equal(ours[:, [0, 1, 3]], theirs[:, [0, 1, 3]])
    return same_merges and same_heights(ours, theirs)


def same_heights(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return np.allclose(ours[:, 2], theirs[:, 2], rtol=1e-10, atol=0)


def like_heights(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Ties allow many right trees, and the peers differ too. The tests replay ours."""
    return bool(np.isclose(ours[:, 2].sum(), theirs[:, 2].sum(), rtol=0.03))


def call_peer(module: str, function: str, method: str) -> Callable[[np.ndarray], Any]:
    return lambda data: getattr(peer(module), function)(data, method)


def workload(target: Target, method: str, kind: str, table: str, rows: int) -> Workload:
    def make() -> tuple[np.ndarray]:
        values = TABLES.get(table, tables.duplicates)(rows)
        return (fastmva.pdist(values) if kind == "condensed" else values,)

    peers = {
        "scipy": call_peer("scipy.cluster.hierarchy", "linkage", method),
        "fastcluster": call_peer("fastcluster", "linkage", method),
    }
    if rows == LARGE and method != "single":  # SciPy is the slower there, and takes minutes
        del peers["scipy"]
    # On wide tables this is several times slower than fastcluster's matrix.
    if kind == "observations" and method in ("single", "ward", *INVERTING) and table != "noise128":
        peers["linkage_vector"] = call_peer("fastcluster", "linkage_vector", method)
    tied_check = same_heights if method == "single" else like_heights
    one_matrix = 4.0 * rows * (rows - 1)
    is_measured = rows == LARGE and method not in INVERTING
    return Workload(
        f"linkage/{rows}/{method}/{kind}/{table}",
        target,
        make,
        partial(fastmva.linkage, method=method),
        peers,
        tied_check if table in TIED else same_tree,
        (one_matrix / 4 if table == "letters" else one_matrix) if is_measured else None,
    )


def grid(
    target: Target,
    methods: tuple[str, ...],
    kinds: tuple[str, ...] = INPUTS,
    sizes: tuple[int, ...] = (LARGE,),
    names: tuple[str, ...] = tuple(TABLES),
) -> list[Workload]:
    return [
        workload(target, method, kind, name, rows)
        for rows in sizes
        for method in methods
        for kind in kinds
        for name in names
    ]


WORKLOADS = [
    *grid(Target("complete, average, weighted, ward; condensed", 5, 12), FOLDING, INPUTS[:1]),
    *grid(Target("complete, average, weighted, ward; observations", 5, 10), FOLDING, INPUTS[1:]),
    *grid(Target("single", 5, 8), ("single",)),
    *grid(Target("centroid, median", 3, 4), INVERTING),
    *grid(Target("any linkage, n = 2,000 and 5,000", 1.5, 3), METHODS, sizes=(2000, 5000)),
    *grid(
        Target("any linkage, n = 10 to 200", 1),
        METHODS,
        sizes=(10, 200),
        names=("uniform2", "blobs32"),
    ),
    *grid(
        Target("any linkage, mostly duplicates", 1), METHODS, sizes=(10_000,), names=("duplicates",)
    ),
]
