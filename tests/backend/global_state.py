"""A program that imports fastmva, calls each method, and fails if the process's state changed."""

import logging
import multiprocessing
import os
import random
import signal
import sys
import warnings
from importlib import import_module

import numpy as np
import threadpoolctl

#: What these do when they are imported is not ours to answer for.
DEPENDENCIES = ("scipy.sparse.linalg", "scipy.spatial", "scipy.optimize", "sklearn.cluster")


def snapshot():
    tiny, one = np.full(8, 5e-324), np.ones(8)
    pools = (pool for pool in threadpoolctl.threadpool_info() if pool["user_api"] != "fastmva")
    return {
        "environment": dict(os.environ),
        "affinity": os.sched_getaffinity(0) if sys.platform == "linux" else None,
        "signals": [signal.getsignal(number) for number in signal.valid_signals()],
        "warnings": list(warnings.filters),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "interpreter": (sys.getrecursionlimit(), sys.getswitchinterval(), sys.excepthook),
        "start method": multiprocessing.get_start_method(allow_none=True),
        "random": random.getstate(),
        "NumPy's random": np.random.get_state()[1].tobytes(),  # noqa: NPY002
        "NumPy's position": np.random.get_state()[2:],  # noqa: NPY002
        "NumPy's settings": (np.geterr(), np.get_printoptions()),
        "subnormals and rounding": [(tiny * one).tobytes(), (one / [[3], [10], [-10]]).tobytes()],
        "other pools": {pool["filepath"]: pool["num_threads"] for pool in pools},
    }


def call_every_method():
    import fastmva
    from fastmva import estimators

    X = np.random.default_rng(0).random((600, 30))
    few = X[:60, :4]
    with fastmva.config(threads=2):
        tree = fastmva.hclust(fastmva.pdist(X, "cosine")).reorder(X)
        fastmva.silhouette(X, tree.cut(3))
        for method in fastmva.diana, fastmva.mst, fastmva.classical_mds, fastmva.correspondence:
            method(X)
        fastmva.procrustes(
            fastmva.pca(few, 2).scores, fastmva.nonmetric_mds(few).points, permutations=9
        )
        fastmva.choose_k(few, [2, 3])
        fastmva.stability(few, 2)
        for name in estimators.__all__:
            getattr(estimators, name)(2).fit(few)


if __name__ == "__main__":
    for module in DEPENDENCIES:
        import_module(module)
    before = snapshot()
    call_every_method()
    changed = [name for name, state in snapshot().items() if state != before[name]]
    sys.exit(f"Changed: {changed}" if changed else 0)
