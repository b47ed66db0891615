"""Linkage and spanning trees where a whole matrix is too large, or too slow, to make."""

from functools import partial

import numpy as np

import fastmva

from .. import tables
from ..workload import Target, Workload, peer
from .linkage import call_peer, like_heights, same_tree


def embeddings() -> tuple[np.ndarray]:
    """400 topics, whose members are at a cosine distance of about 0.2."""
    return (tables.blobs(20_000, 384, count=400).astype(np.float32),)


def product_then_fastcluster(table: np.ndarray) -> np.ndarray:
    unit = table.astype(float)
    unit /= np.linalg.norm(unit, axis=1, keepdims=True)
    condensed = peer("scipy.spatial.distance").squareform(unit @ unit.T.copy(), checks=False)
    np.subtract(1, condensed, out=condensed)
    return peer("fastcluster").linkage(condensed, "average", preserve_input=False)


def fingerprints() -> tuple[np.ndarray, np.ndarray]:
    """Variations on 500 scaffolds with a tenth of their bits set, and their finished matrix."""
    rng = np.random.default_rng(0)
    scaffolds = rng.random((500, 1024)) < 0.1
    bits = scaffolds[rng.integers(500, size=20_000)] ^ (rng.random((20_000, 1024)) < 0.02)
    return bits, fastmva.pdist(bits, "tanimoto")


def within_1_gb(table: np.ndarray) -> np.ndarray:
    with fastmva.config(max_memory=1e9):
        return fastmva.linkage(table, "average")


def quitefastmst(table: np.ndarray) -> np.ndarray:
    return peer("quitefastmst").mst_euclid(table)[0]


def spanning(rows: int, columns: int, target: Target) -> Workload:
    return Workload(
        f"mst/{rows}x{columns}",
        target,
        lambda: (tables.blobs(rows, columns),),
        lambda table: fastmva.mst(table).lengths,
        {"quitefastmst": quitefastmst},
    )


GROWTH = Target("100,000 items: at most 30 times the time of 20,000")
COSINE = partial(fastmva.linkage, method="average", metric="cosine")

WORKLOADS = [
    *(
        Workload(
            f"large/{method}/{rows}x8",
            GROWTH,
            lambda rows=rows: (tables.blobs(rows, 8),),
            partial(fastmva.linkage, method=method),
            peak_memory=4e9,
        )
        for method in ("average", "complete")
        for rows in (20_000, 100_000)
    ),
    Workload(
        "large/average/50000x32/within_1_gb",
        Target("within a budget, beside the same call without one"),
        lambda: (tables.blobs(50_000, 32),),
        within_1_gb,
        {"no budget": partial(fastmva.linkage, method="average")},
        same_tree,
        peak_memory=1e9,
    ),
    Workload(
        "large/ward/20000x32",
        Target("Ward on summaries", 20),
        lambda: (tables.blobs(20_000, 32),),
        partial(fastmva.linkage, method="ward"),
        {name: call_peer("fastcluster", name, "ward") for name in ("linkage", "linkage_vector")},
        same_tree,
        peak_memory=1e8,
    ),
    Workload(
        "large/ward/1000000x2",
        Target("Ward on a million points, beside only their spanning tree", 0.2),
        lambda: (tables.blobs(1_000_000, 2),),
        # Ward's heights account for the whole sum of squares.
        lambda table: (fastmva.linkage(table, "ward")[:, 2] ** 2).sum() / 2,
        {
            "quitefastmst": lambda table: (
                quitefastmst(table),
                len(table) * table.var(axis=0).sum(),
            )[1]
        },
        peak_memory=1e9,
    ),
    Workload(
        "large/cosine/20000x384/scipy",
        Target("average linkage of embeddings, beside SciPy", 25),
        embeddings,
        COSINE,
        {
            "scipy": lambda table: peer("scipy.cluster.hierarchy").linkage(
                table, "average", "cosine"
            )
        },
        same_tree,
        peak_memory=4e8,
    ),
    Workload(
        "large/cosine/20000x384/blas",
        Target("the same, beside a BLAS product and fastcluster", 4),
        embeddings,
        COSINE,
        {"product, then fastcluster": product_then_fastcluster},
        same_tree,
    ),
    *(
        Workload(
            f"large/tanimoto/{method}/20000x1024",
            Target("fingerprints, beside fastcluster given the finished matrix", 8),
            fingerprints,
            lambda bits, _, method=method: fastmva.linkage(bits, method, "tanimoto"),
            {
                "fastcluster": lambda _, matrix, method=method: peer("fastcluster").linkage(
                    matrix, method
                )
            },
            like_heights,
        )
        for method in ("average", "complete")
    ),
    *(spanning(*shape, Target("mst, few columns", 2)) for shape in [(1_000_000, 2), (200_000, 5)]),
    *(spanning(20_000, columns, Target("mst, many columns", 6)) for columns in (32, 256)),
]
