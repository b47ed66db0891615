"""Calls that last long enough to report their progress, and a way to interrupt them."""

from functools import partial
from unittest.mock import patch

import numpy as np
import pytest
from scipy import sparse

import fastmva as mva
from fastmva._base.progress import Progress
from tests.support.interrupts import ctrl_c
from tests.support.shapes import noise

DEAR = {"metric": "minkowski", "p": 2.5}


def on_noise(function, rows, columns, *arguments, **options):
    return lambda: partial(function, noise(rows, columns), *arguments, **options)


def of_a_tree(name):
    return lambda: partial(getattr(mva.hclust(noise(1500, 2)), name), noise(1500, 500), **DEAR)


LONG_CALLS = {
    "pdist": on_noise(mva.pdist, 1500, 500, **DEAR),
    "cdist": lambda: partial(mva.cdist, noise(1000, 500), noise(1000, 500), **DEAR),
    "sparse": lambda: partial(mva.pdist, sparse.csr_array(noise(1200, 300)), **DEAR),
    "single": on_noise(mva.linkage, 4000, 100, "single", **DEAR),
    "average": on_noise(mva.linkage, 1500, 500, "average", **DEAR),
    "ward": on_noise(mva.linkage, 20_000, 30, "ward"),
    "centroid": on_noise(mva.linkage, 20_000, 30, "centroid"),
    "flexible": on_noise(mva.hclust, 1500, 500, "flexible", **DEAR),
    "levels": on_noise(mva.linkage, 4000, 100, "complete", **DEAR),
    "mst": on_noise(mva.mst, 60_000, 10),
    "diana": on_noise(mva.diana, 10_000, 20, **DEAR),
    "cophenetic_correlation": of_a_tree("cophenetic_correlation"),
    "reorder": of_a_tree("reorder"),
    "kmeans": on_noise(mva.kmeans, 20_000, 10, 50, n_init=100),
    "kmedoids": on_noise(mva.kmedoids, 10_000, 4, 20, n_init=100),
    "mixture": on_noise(mva.mixture, 5000, 5, 5, init=np.arange(5000) % 5, tol=0),
    "silhouette": on_noise(mva.silhouette, 4000, 100, np.arange(4000) % 3, **DEAR),
    "medoids": on_noise(mva.medoids, 4000, 100, np.arange(4000) % 2, **DEAR),
    "choose_k": on_noise(mva.choose_k, 20_000, 10, [49, 50], n_init=100),
    "stability": on_noise(mva.stability, 20_000, 10, 50, n_init=100),
    "classical_mds": on_noise(mva.classical_mds, 1500, 500, **DEAR),
    "metric_mds": on_noise(mva.metric_mds, 800, 10, init=noise(800, 2), n_init=100),
    "nonmetric_mds": on_noise(mva.nonmetric_mds, 500, 10, init=noise(500, 2), n_init=100),
}


def interrupted(call):
    """Press Ctrl-C at a kernel's first report, and count the reports that it made in all."""
    reports = []

    def press(_, done):
        reports.append(done)
        press_ctrl_c()

    with (
        ctrl_c() as press_ctrl_c,
        patch.object(Progress, "report", press),
        pytest.raises(KeyboardInterrupt),
    ):
        call()
    return len(reports)
