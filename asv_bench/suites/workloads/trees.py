"""Using trees, dividing, and judging partitions."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import fastmva
from fastmva import Tree, hierarchy

from ..r import run_r
from ..tables import blobs, noise
from ..workload import Target, Timed, Workload, peer

LINEAR = Target("Cuts, order, Newick and layout: time linear in the leaves")
CUT_TREE = Target("cut_tree", worst=100)
CORRELATION = Target("Cophenetic correlation", worst=15)
ORDER = Target("Optimal leaf order", worst=30)
SILHOUETTE = Target("Silhouette", worst=6)
DIANA = Target("diana", worst=50)
OTHER = Target("Other uses of trees and partitions")


def scipy(name: str, *arguments: Any, **options: Any) -> Any:
    return getattr(peer("scipy.cluster.hierarchy"), name)(*arguments, **options)


def chained(leaves: int) -> tuple[Tree]:
    steps, items = np.arange(1, leaves), np.random.default_rng(0).permutation(leaves)
    below = np.append(items[0], leaves + steps[:-1] - 1)
    return (Tree(np.column_stack([items[1:], below, steps, steps + 1])),)


def balanced(leaves: int) -> tuple[Tree]:
    """Each merge joins the two oldest nodes that are left."""
    items = np.random.default_rng(0).permutation(leaves)
    children = np.append(items, np.arange(leaves, 2 * leaves - 2)).reshape(-1, 2)
    counts = [1] * leaves
    for left, right in children.tolist():
        counts.append(counts[left] + counts[right])
    return (Tree(np.column_stack([children, np.arange(1, leaves), counts[leaves:]])),)


def clustered(rows: int, condensed: bool = True) -> tuple[np.ndarray, np.ndarray]:
    table = blobs(rows, 32)
    return fastmva.linkage(table, "average"), fastmva.pdist(table) if condensed else table


def with_tree(rows: int) -> tuple[Tree, np.ndarray]:
    Z, table = clustered(rows, condensed=False)
    return Tree(Z), table


def labelled(rows: int) -> tuple[np.ndarray, np.ndarray]:
    table = blobs(rows, 32)
    return table, fastmva.cdist(table, table[:30]).argmin(axis=1)


def same_partition(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return peer("sklearn.metrics").rand_score(ours, theirs) == 1


def with_length(order: Callable[..., np.ndarray], Z: np.ndarray, condensed: np.ndarray) -> float:
    """The sum of the dissimilarities between neighbours, once `order` has turned the tree."""
    leaves = Tree(order(Z, condensed)).order
    i, j = np.sort([leaves[:-1], leaves[1:]], axis=0)
    return condensed[i * len(leaves) - i * (i + 3) // 2 + j - 1].sum()


def scipy_correlation(Z: np.ndarray, data: np.ndarray) -> float:
    condensed = data if data.ndim == 1 else peer("scipy.spatial.distance").pdist(data)
    return scipy("cophenet", Z, condensed)[0]


def r_diana(condensed: np.ndarray) -> Timed:
    setup = "d <- structure(d, Size = ceiling(sqrt(2 * length(d))), class = 'dist')"
    call = "sort(cluster::diana(d, keep.diss = FALSE)$height)"
    return run_r(call, f"loadNamespace('cluster'); {setup}", d=condensed)


def sklearn_medoids(table: np.ndarray, labels: np.ndarray) -> list[int]:
    distances = peer("sklearn.metrics").pairwise_distances
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return [group[distances(table[group]).sum(axis=1).argmin()] for group in groups]


def linear_workloads(shape: Callable[[int], tuple[Tree]], leaves: int) -> list[Workload]:
    def workload(call: str, *details: Any) -> Workload:
        name = f"{call}/{shape.__name__}/{leaves}"
        return Workload(name, LINEAR, partial(shape, leaves), *details)

    layout = {"scipy": partial(scipy, "dendrogram", no_plot=True)}
    scipy_can_lay_out = shape is balanced and leaves <= 100_000
    return [
        workload(
            "cut",
            lambda tree: tree.cut(30),
            {"scipy": lambda tree: scipy("fcluster", tree, 30, "maxclust")},
            same_partition,
        ),
        workload("order", lambda tree: tree.order, {"scipy": partial(scipy, "leaves_list")}),
        workload("to_newick", Tree.to_newick),
        workload(
            "dendrogram",
            partial(hierarchy.dendrogram, no_plot=True),
            layout if scipy_can_lay_out else {},
            lambda ours, theirs: ours == theirs,
        ),
    ]


WORKLOADS = [
    *[
        workload
        for shape in (balanced, chained)
        for leaves in (100_000, 1_000_000)
        for workload in linear_workloads(shape, leaves)
    ],
    *[
        Workload(
            f"cut_tree/{shape.__name__}/5000",
            CUT_TREE,
            partial(shape, 5000),
            partial(hierarchy.cut_tree, n_clusters=[2, 10, 30]),
            {"scipy": partial(scipy, "cut_tree", n_clusters=[2, 10, 30])},
        )
        for shape in (balanced, chained)
    ],
    *[
        Workload(
            f"cophenetic_correlation/{form}/10000x32",
            CORRELATION,
            partial(clustered, 10_000, form == "condensed"),
            lambda Z, data: Tree(Z).cophenetic_correlation(data),
            {"scipy": scipy_correlation},
            peak_memory=20e6,
        )
        for form in ("condensed", "table")
    ],
    Workload(
        "cophenet/5000",
        OTHER,
        lambda: clustered(5000)[:1],
        hierarchy.cophenet,
        {"scipy": partial(scipy, "cophenet")},
    ),
    Workload(
        "optimal_leaf_ordering/1500x32",
        ORDER,
        partial(clustered, 1500),
        partial(with_length, hierarchy.optimal_leaf_ordering),
        {"scipy": partial(with_length, partial(scipy, "optimal_leaf_ordering"))},
        lambda ours, theirs: ours <= theirs * (1 + 1e-12),
    ),
    Workload(
        "diana/condensed/2000x32",
        DIANA,
        lambda: (fastmva.pdist(blobs(2000, 32)),),
        lambda condensed: fastmva.diana(condensed).heights,
        {"R": r_diana},
    ),
    Workload("reorder/3000x32", OTHER, partial(with_tree, 3000), Tree.reorder, peak_memory=110e6),
    Workload("Tree/chained/1000000", OTHER, lambda: (chained(1_000_000)[0].linkage,), Tree),
    Workload("coefficient/1000000", OTHER, partial(chained, 1_000_000), lambda t: t.coefficient),
    Workload("hclust/average/5000x32", OTHER, lambda: (blobs(5000, 32),), fastmva.hclust),
    Workload(
        "fclusterdata/3000x32",
        OTHER,
        lambda: (blobs(3000, 32), 30, "maxclust"),
        hierarchy.fclusterdata,
        {"scipy": partial(scipy, "fclusterdata")},
        same_partition,
    ),
    Workload(
        "is_isomorphic/100000",
        OTHER,
        lambda: (np.arange(100_000) % 30, np.arange(1, 100_001) % 30),
        hierarchy.is_isomorphic,
        {"scipy": partial(scipy, "is_isomorphic")},
    ),
    Workload(
        "diana/blobs/20000x32", OTHER, lambda: (blobs(20_000, 32),), fastmva.diana, peak_memory=50e6
    ),
    Workload("diana/noise/5000x128", OTHER, lambda: (noise(5000, 128),), fastmva.diana),
    Workload(
        "silhouette/20000x32",
        SILHOUETTE,
        partial(labelled, 20_000),
        lambda table, labels: fastmva.silhouette(table, labels).widths,
        {"sklearn": lambda *given: peer("sklearn.metrics").silhouette_samples(*given)},
        lambda ours, theirs: np.allclose(ours, theirs, rtol=0, atol=1e-9),
        peak_memory=50e6,
    ),
    Workload(
        "medoids/20000x32",
        OTHER,
        partial(labelled, 20_000),
        lambda table, labels: fastmva.medoids(table, labels).medoids,
        {"sklearn": sklearn_medoids},
        peak_memory=50e6,
    ),
    Workload(
        "compare_labels/1000000",
        OTHER,
        lambda: tuple(np.random.default_rng(0).integers(30, size=(2, 1_000_000))),
        lambda a, b: fastmva.compare_labels(a, b).adjusted_rand,
        {"sklearn": lambda a, b: peer("sklearn.metrics").adjusted_rand_score(a, b)},
    ),
]
