"""k-means, k-medoids, and the choice of k."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import fastmva

from .. import tables
from ..r import run_r
from ..workload import Target, Timed, Workload, peer

NARROW = Target("Lloyd's algorithm to convergence, two columns", worst=6)
WIDE = Target("Lloyd's algorithm to convergence", worst=3)
DEFAULT = Target("The default k-means, ten starts", worst=3)
SMALL = Target("k-means of a small table, ten starts", worst=10)
MEDOIDS = Target("k-medoids, one start", worst=2)
OTHERS = Target("Other calls on partitions")

UNTIL_CONVERGED = 10_000
#: In float32, faiss drifts to a neighbouring optimum, whose loss differs by less than this.
FAISS_DRIFT = 0.01
MEDOID_SEEDS = 4

Make = Callable[[], np.ndarray]


def sum_of_squares(X: np.ndarray, labels: np.ndarray) -> float:
    clusters = (X[labels == j] for j in np.unique(labels))
    return sum(len(rows) * rows.var(axis=0).sum() for rows in clusters)


def lloyd(name: str, target: Target, table: Make, k: int) -> Workload:
    def make() -> tuple[Any, ...]:
        X = table()
        # Nudged off the rows, for the peers break exact ties by their rounding errors.
        centres = X[:k] + 1e-3 * tables.noise(k, X.shape[1])
        # faiss takes float32, and cannot stop by itself.
        return X, centres, X.astype(np.float32), ours(X, centres)[1].n_iter - 1

    def ours(X: np.ndarray, centres: np.ndarray, *_: Any) -> tuple[np.ndarray, Any]:
        return X, fastmva.kmeans(X, k, algorithm="lloyd", init=centres, max_iter=UNTIL_CONVERGED)

    def scikit_learn(algorithm: str, X: np.ndarray, centres: np.ndarray, *_: Any) -> np.ndarray:
        options = {"n_init": 1, "tol": 0, "max_iter": UNTIL_CONVERGED, "algorithm": algorithm}
        return peer("sklearn.cluster").KMeans(k, init=centres, **options).fit(X).labels_

    def faiss(_: np.ndarray, centres: np.ndarray, narrow: np.ndarray, steps: int) -> np.ndarray:
        options = {"niter": steps, "max_points_per_centroid": len(narrow)}
        model = peer("faiss").Kmeans(narrow.shape[1], k, **options)
        model.train(narrow, init_centroids=centres.astype(np.float32))
        return model.assign(narrow)[1]

    def agrees(result: tuple[np.ndarray, Any], labels: np.ndarray) -> bool:
        X, fit = result
        if labels.dtype == np.int32:  # scikit-learn's, which may number refilled clusters otherwise
            return len(np.unique(fit.labels * k + labels)) == k
        return abs(sum_of_squares(X, labels) / fit.total_wss - 1) < FAISS_DRIFT

    peers = {f"sklearn {kind}": partial(scikit_learn, kind) for kind in ("lloyd", "elkan")}
    return Workload(
        f"kmeans/lloyd/{name}/k{k}", target, make, ours, peers | {"faiss": faiss}, agrees
    )


def on_average(seeds: int, loss: Callable[..., float]) -> Callable[..., float]:
    """The mean of loss(seed, *arguments) over some seeds."""
    return lambda *arguments: float(np.mean([loss(seed, *arguments) for seed in range(seeds)]))


def no_higher(ours: float, theirs: float) -> bool:
    return ours <= theirs * (1 + 1e-12)


def ten_starts(name: str, target: Target, table: Make, k: int, seeds: int = 1) -> Workload:
    def scikit_learn(seed: int, X: np.ndarray) -> float:
        return peer("sklearn.cluster").KMeans(k, n_init=10, random_state=seed).fit(X).inertia_

    return Workload(
        f"kmeans/ten starts/{name}/k{k}",
        target,
        lambda: (table(),),
        on_average(seeds, lambda seed, X: fastmva.kmeans(X, k, n_init=10, rng=seed).total_wss),
        {"sklearn": on_average(seeds, scikit_learn)},
        no_higher,
    )


def medoids(name: str, table: Make, k: int) -> Workload:
    def make() -> tuple[np.ndarray, np.ndarray]:
        condensed = fastmva.pdist(table())
        return condensed, fastmva.squareform(condensed)

    def ours(seed: int, condensed: np.ndarray, _: np.ndarray) -> float:
        return fastmva.kmedoids(condensed, k, n_init=1, rng=seed).loss

    def fasterpam(seed: int, _: np.ndarray, square: np.ndarray) -> float:
        return peer("kmedoids").fasterpam(square, k, random_state=seed).loss

    return Workload(
        f"kmedoids/{name}/k{k}",
        MEDOIDS,
        make,
        on_average(MEDOID_SEEDS, ours),
        {"kmedoids": on_average(MEDOID_SEEDS, fasterpam)},
        no_higher,
    )


def make_fits() -> tuple[Any, ...]:
    X = tables.blobs(100_000, 32)
    return X, fastmva.kmeans(X[:5000], 50, n_init=1)


def scikit_learn_predict(X: np.ndarray, fit: Any) -> np.ndarray:
    return peer("sklearn.metrics").pairwise_distances_argmin(X, fit.centers)


def r_gap(X: np.ndarray) -> Timed:
    fit = "function(x, k) kmeans(x, k, nstart = 10, iter.max = 300)"
    return run_r(f"cluster::clusGap(X, {fit}, 8, B = 20, d.power = 2)$Tab[, 'gap']", X=X)


WORKLOADS = [
    lloyd("100000x2", NARROW, lambda: tables.blobs(100_000, 2), 50),
    lloyd("100000x32", WIDE, lambda: tables.blobs(100_000, 32), 50),
    lloyd("50000x256", WIDE, lambda: tables.blobs(50_000, 256), 100),
    lloyd("letters", WIDE, lambda: tables.real("letters"), 26),
    ten_starts("100000x2", DEFAULT, lambda: tables.blobs(100_000, 2), 50),
    ten_starts("100000x32", DEFAULT, lambda: tables.blobs(100_000, 32), 50),
    ten_starts("50000x256", DEFAULT, lambda: tables.blobs(50_000, 256), 100),
    ten_starts("letters", DEFAULT, lambda: tables.real("letters"), 26, seeds=3),
    ten_starts("150x4", SMALL, lambda: tables.blobs(150, 4, 3), 3),
    medoids("5000x32", lambda: tables.blobs(5000, 32), 20),
    medoids("letters5000", lambda: tables.real("letters", 5000), 20),
    Workload(
        "kmeans/predict/100000x32/k50",
        OTHERS,
        make_fits,
        lambda X, fit: fit.predict(X),
        {"sklearn": scikit_learn_predict},
        np.array_equal,
    ),
    Workload(
        "choose_k/1000x8/k1-8",
        OTHERS,
        lambda: (tables.blobs(1000, 8, 5),),
        lambda X: fastmva.choose_k(X, range(1, 9), n_init=10).gap,
        {"R clusGap": r_gap},
        lambda ours, theirs: np.allclose(ours, theirs, atol=0.05),
    ),
    Workload(
        "stability/5000x8/k5",
        OTHERS,
        lambda: (tables.blobs(5000, 8, 5),),
        lambda X: fastmva.stability(X, 5),
    ),
    Workload(
        "kmeans/scaled float32/500000x32/k8",
        OTHERS,
        lambda: (tables.blobs(500_000, 32, 8).astype(np.float32),),
        lambda X: fastmva.kmeans(X, 8, scale="sd", n_init=1),
        peak_memory=500_000 * (4 * 32 + 100),
    ),
    Workload(
        "kmedoids/predict/100000x32/k50",
        OTHERS,
        lambda: (X := tables.blobs(100_000, 32), fastmva.kmedoids(X[:1000], 50, n_init=1)),
        lambda X, fit: fit.predict(X),
    ),
]
