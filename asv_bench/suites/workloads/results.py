"""The work that results do on request, and the reading of a matrix of one's own."""

from collections.abc import Callable
from typing import Any

import numpy as np

import fastmva

from ..tables import blobs, real
from ..workload import Target, Workload, peer

RESULTS = Target("What results do on request")


def alone(name: str, make: Callable[[], Any], call: Callable[..., Any]) -> Workload:
    return Workload(name, RESULTS, make, call)


def square(rows: int) -> tuple[np.ndarray]:
    return (fastmva.squareform(fastmva.pdist(blobs(rows, 8))),)


def fit_and_rows(method: Callable[..., Any], fitted: int, new: int) -> tuple[Any, np.ndarray]:
    table = blobs(fitted + new, 10, 5)
    return method(table[:fitted]), table[fitted:]


def mixture_and_rows() -> tuple[Any, np.ndarray]:
    return fit_and_rows(lambda table: fastmva.mixture(table, 5, "VVV"), 2000, 200_000)


def categories() -> tuple[Any, Any]:
    frame = peer("pandas").DataFrame(real("letters") // 4).astype("category")
    return fastmva.multiple_correspondence(frame), frame


def components() -> tuple[Any]:
    return (fastmva.pca(blobs(100_000, 20), 2),)


WORKLOADS = [
    Workload(
        "Dissimilarity/square/5000",
        RESULTS,
        lambda: square(5000),
        lambda matrix: fastmva.Dissimilarity(matrix).condensed,
        {"scipy": lambda matrix: peer("scipy.spatial.distance").squareform(matrix)},
    ),
    alone(
        "Dissimilarity/from_similarity/3000",
        lambda: (fastmva.similarity(blobs(3000, 8), "cosine"),),
        fastmva.Dissimilarity.from_similarity,
    ),
    alone(
        "Dissimilarity/to square/5000",
        lambda: (fastmva.dissimilarity(blobs(5000, 8)),),
        fastmva.Dissimilarity.square,
    ),
    alone("mixture/predict/200000x10", mixture_and_rows, fastmva.Mixture.predict),
    alone(
        "mixture/predict_probabilities/200000x10",
        mixture_and_rows,
        fastmva.Mixture.predict_probabilities,
    ),
    alone(
        "multiple_correspondence/transform/20000x16",
        categories,
        fastmva.MultipleCorrespondence.transform,
    ),
    alone(
        "procrustes/transform/200000x10",
        lambda: fit_and_rows(lambda table: fastmva.procrustes(table, table[::-1]), 100, 200_000),
        fastmva.Procrustes.transform,
    ),
    alone(
        "metric_mds/transform/1000",
        lambda: fit_and_rows(lambda table: fastmva.metric_mds(table, n_init=1), 1000, 1000),
        fastmva.StressScaling.transform,
    ),
    alone(
        "nonmetric_mds/shepard/1000",
        lambda: (fastmva.nonmetric_mds(blobs(1000, 10), n_init=1),),
        fastmva.StressScaling.shepard,
    ),
    alone(
        "classical_mds/criteria/1000",
        lambda: (blobs(1000, 10),),
        lambda table: fastmva.classical_mds(table, metric="cityblock").criteria(),
    ),
    alone("pca/biplot/100000x20", components, fastmva.TableComponents.biplot),
    alone("pca/calibrated_axes/100000x20", components, fastmva.TableComponents.calibrated_axes),
]
