"""Figures, from the result to a PNG. Those of most items race a plain scatter plot of as many."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import fastmva

from ..tables import blobs
from ..workload import Target, Workload, peer

ITEMS, CLUSTERS = 50_000, 6
TARGET = Target("Figures of 50,000 items, against one plain scatter plot", worst=0.2)
RACED = ("dendrogram", "heatmap", "ordination", "biplot")
OTHER = Target("Other figures")


def png(draw: Callable[[Any], Any]) -> bytes:
    figure = peer("matplotlib.figure").Figure(figsize=(7, 6), layout="constrained")
    draw(figure.add_subplot())
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()


def scatter(table: np.ndarray, _: Any) -> bytes:
    return png(lambda ax: ax.scatter(table[:, 0], table[:, 1]))


def both_show_something(*files: bytes) -> bool:
    """The pictures differ by design, so this asks only that they are of one size and not blank."""
    ours, theirs = (peer("matplotlib.image").imread(io.BytesIO(file)) for file in files)
    inked = [(image[..., :3] < 0.9).any(axis=2).mean() for image in (ours, theirs)]
    return ours.shape == theirs.shape and min(inked) > 0.02


def ward(table: np.ndarray) -> fastmva.Tree:
    return fastmva.hclust(table, "ward")


def workload(
    name: str, fit: Callable[..., Any], arguments: Callable[..., Any], items: int = ITEMS
) -> Workload:
    def make() -> tuple[np.ndarray, Any]:
        table = blobs(items, 4, CLUSTERS)
        return table, fit(table)

    def ours(table: np.ndarray, result: Any) -> bytes:
        figure = getattr(peer("fastmva.plot"), name)
        return png(lambda ax: figure(*arguments(table, result), ax=ax))

    if name not in RACED or items != ITEMS:
        return Workload(f"plot.{name}/{items}x4", OTHER, make, ours)
    peers = {"matplotlib scatter": scatter}
    return Workload(f"plot.{name}/{items}x4", TARGET, make, ours, peers, both_show_something)


def alone(_: np.ndarray, result: Any) -> tuple[Any]:
    return (result,)


WORKLOADS = [
    workload("dendrogram", ward, lambda _, tree: (tree, CLUSTERS)),
    workload("heatmap", ward, lambda table, tree: (table, tree)),
    workload(
        "heatmap", lambda t: (fastmva.dissimilarity(t), ward(t)), lambda _, both: both, 10_000
    ),
    workload("ordination", fastmva.pca, alone),
    workload("biplot", fastmva.pca, alone),
    workload("correspondence", lambda table: fastmva.correspondence(np.abs(table)), alone),
    workload("procrustes", lambda table: fastmva.procrustes(table[:, :2], table[:, 2:]), alone),
    workload("scree", fastmva.pca, alone),
    workload("shepard", partial(fastmva.nonmetric_mds, n_init=1), alone, 1000),
    workload("elbow", partial(fastmva.choose_k, ks=range(2, 9), n_references=2), alone, 500),
    workload("silhouette", lambda t: fastmva.silhouette(t, ward(t).cut(CLUSTERS)), alone, 20_000),
    workload("bic", fastmva.mixture, alone, 500),
    workload("pairs", lambda table: ward(table).cut(CLUSTERS), lambda *both: both),
]
