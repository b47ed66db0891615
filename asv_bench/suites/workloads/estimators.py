"""The estimators, against scikit-learn's when both are asked for the same work."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

import fastmva

from .. import tables
from ..workload import Target, Workload, close, peer

TWINS = Target("scikit-learn's estimators, by a change of import")


def twins(
    name: str,
    module: str,
    shape: tuple[int, int],
    options: Callable[[np.ndarray], dict[str, Any]],
    agrees: Callable[[Any, Any], bool],
) -> Workload:
    def make() -> tuple[Any, ...]:
        X = tables.blobs(*shape, count=8)
        return X, options(X)

    def fit(load: Callable[[], Any], X: np.ndarray, options: dict[str, Any]) -> Any:
        return getattr(load(), name)(**options).fit(X)

    ours = partial(fit, partial(import_module, "fastmva.estimators"))
    peers = {"sklearn": partial(fit, partial(peer, module))}
    return Workload(f"estimators/{name}/{shape[0]}x{shape[1]}", TWINS, make, ours, peers, agrees)


def same_partition(ours: Any, theirs: Any) -> bool:
    return fastmva.hierarchy.is_isomorphic(ours.labels_, theirs.labels_)


def as_tight(ours: Any, theirs: Any) -> bool:
    return ours.inertia_ <= theirs.inertia_ * (1 + 1e-12)


def as_likely(ours: Any, theirs: Any) -> bool:
    return ours.lower_bound_ >= theirs.lower_bound_ - 1e-6


def as_faithful(ours: Any, theirs: Any) -> bool:
    return ours.stress_ <= 1.001 * theirs.stress_


def lloyd(X: np.ndarray) -> dict[str, Any]:
    return {"init": X[:8].copy(), "n_init": 1, "tol": 0, "algorithm": "lloyd", "max_iter": 10_000}


def on_new_rows(name: str, method: str) -> Workload:
    def make() -> tuple[Any, ...]:
        X = tables.blobs(100_000, 16, count=8)
        return X, getattr(import_module("fastmva.estimators"), name)(8).fit(X[:1000])

    title = f"estimators/{name}.{method}/100000x16"
    return Workload(title, TWINS, make, lambda X, model: getattr(model, method)(X))


def medoids() -> Workload:
    def ours(X: np.ndarray) -> float:
        return import_module("fastmva.estimators").KMedoids(8, n_init=1).fit(X).inertia_

    def fasterpam(X: np.ndarray) -> float:
        return peer("kmedoids").KMedoids(8, metric="euclidean", random_state=0).fit(X).inertia_

    def make() -> tuple[np.ndarray]:
        return (tables.blobs(4000, 16, count=8),)

    return Workload(
        "estimators/KMedoids/4000x16", TWINS, make, ours, {"kmedoids": fasterpam}, close
    )


WORKLOADS = [
    twins(
        "AgglomerativeClustering",
        "sklearn.cluster",
        (8000, 16),
        lambda _: {"n_clusters": 8},
        same_partition,
    ),
    twins("KMeans", "sklearn.cluster", (100_000, 16), lloyd, same_partition),
    twins("KMeans", "sklearn.cluster", (20_000, 16), lambda _: {"random_state": 0}, as_tight),
    twins(
        "GaussianMixture",
        "sklearn.mixture",
        (20_000, 16),
        lambda _: {"n_components": 8, "n_init": 3, "random_state": 0},
        as_likely,
    ),
    twins(
        "MDS",
        "sklearn.manifold",
        (1000, 16),
        lambda _: {"init": "classical_mds", "n_init": 1},
        as_faithful,
    ),
    medoids(),
    on_new_rows("KMeans", "transform"),
    on_new_rows("KMeans", "score"),
    on_new_rows("KMedoids", "transform"),
    on_new_rows("GaussianMixture", "predict_proba"),
]
