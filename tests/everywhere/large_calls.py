"""A call for each family of kernels, just large enough to take its own route and several threads.

The table in calls.py is too small for either.
"""

from functools import partial

import numpy as np
from scipy import sparse

import fastmva as mva
from fastmva import hierarchy
from tests.support.shapes import blobs, noise

ITEMS = 2100  # up to 2,000, every linkage is the plain chain


def counts(rows, columns):
    cells = np.floor(np.abs(noise(rows, columns)) * 0.6)
    cells[np.arange(rows), np.arange(rows) % columns] += 1
    return cells


def with_gaps(table):
    return np.where(table > 2.5, np.nan, table)


def within(max_memory, call):
    with mva.config(max_memory=max_memory):
        return call()


def distance_calls():
    table, wide, counted = noise(700, 12), noise(400, 150), counts(600, 80)
    return {
        "pdist": partial(mva.pdist, table),
        "pdist-wide": partial(mva.pdist, wide, "cosine"),
        "pdist-ranks": partial(mva.pdist, wide, "spearman"),
        "pdist-bits": partial(mva.pdist, noise(1200, 200) > 0, "dice"),
        "pdist-gaps": partial(mva.pdist, with_gaps(table), "cityblock", nan_policy="omit"),
        "pdist-gower": partial(mva.pdist, table, "gower"),
        "pdist-logarithms": partial(mva.pdist, counted, "jensenshannon"),
        "pdist-sparse": partial(mva.pdist, sparse.csr_array(counted), "cityblock"),
        "pdist-sparse-products": partial(mva.pdist, sparse.csr_array(counted), "cosine"),
        "cdist": partial(mva.cdist, table, table, "canberra"),
        "cdist-one-row": partial(mva.cdist, table[:1], noise(100_000, 12)),
        "similarity": partial(mva.similarity, wide, "correlation"),
        "squareform": partial(mva.squareform, np.arange(1200 * 1199 / 2)),
        "Dissimilarity": partial(mva.Dissimilarity, mva.squareform(mva.pdist(noise(1200, 2)))),
    }


def tree_calls():
    narrow, wide = blobs(ITEMS, 2), blobs(ITEMS, 30)
    condensed, tree, few = mva.pdist(wide), mva.hclust(wide), wide[:500]
    labels, average = tree.cut(12), partial(mva.linkage, wide, "average")
    return {
        "single-tree": partial(mva.linkage, narrow, "single"),
        "single-shortlists": partial(mva.linkage, wide, "single"),
        "ward-tree": partial(mva.linkage, narrow, "ward"),
        "ward-summaries": partial(mva.linkage, wide, "ward"),
        "centroid-summaries": partial(mva.linkage, narrow, "centroid"),
        "average-computed": average,
        "average-in-little-memory": partial(within, 5e6, average),
        "average-stored": partial(mva.linkage, condensed, "average"),
        "average-copies": partial(mva.linkage, np.tile(wide[:700], (3, 1)), "average"),
        "complete-chain": partial(mva.linkage, condensed, "complete", algorithm="chain"),
        "flexible": partial(mva.hclust, condensed, "flexible"),
        "mst": partial(mva.mst, condensed),
        "diana": partial(mva.diana, wide[:1000]),
        "cut": partial(tree.cut, np.arange(1, 200)),
        "cophenet": partial(hierarchy.cophenet, mva.hclust(wide[:1200])),
        "cophenetic_correlation": partial(tree.cophenetic_correlation, wide),
        "reorder": partial(mva.hclust(few).reorder, few),
        "silhouette": partial(mva.silhouette, wide, labels),
        "silhouette-stored": partial(mva.silhouette, condensed, labels),
        "medoids": partial(mva.medoids, wide, labels % 2),
    }


def partition_calls():
    table = blobs(12_000, 8, spread=0.1)
    kmeans = partial(mva.kmeans, table, 12, n_init=1)
    mixture = partial(mva.mixture, table, 12, "VVV", init=np.arange(len(table)) % 12)
    return {
        "kmeans": kmeans,
        "kmeans-lloyd": partial(kmeans, algorithm="lloyd"),
        "kmeans-starts": partial(mva.kmeans, table[:1000], 12, n_init=8),
        "kmeans.predict": partial(kmeans().predict, blobs(100_000, 8)),
        "kmedoids": partial(mva.kmedoids, table[:900], 12, n_init=2),
        "mixture": mixture,
        "mixture-search": partial(mva.mixture, table[:300, :3], [2, 3], ["EEE", "VVI"]),
        "mixture.log_density": partial(mixture().log_density, table),
    }


def ordination_calls():
    table = blobs(1000, 4, spread=0.1) * [8, 4, 1, 1]
    options = {"init": table[:400, :2], "max_iter": 8}
    metric = partial(mva.metric_mds, table[:400], **options)
    return {
        "pca": partial(mva.pca, noise(20_000, 20) * np.arange(1, 21), 2),
        "classical_mds": partial(mva.classical_mds, table, metric="cityblock"),
        "classical_mds-stored": partial(mva.classical_mds, mva.pdist(table)),
        "metric_mds": metric,
        "metric_mds.transform": partial(metric().transform, table[400:500]),
        "nonmetric_mds": partial(mva.nonmetric_mds, table[:400], **options),
        "isotonic_regression": partial(mva.isotonic_regression, noise(400_000, 1)[:, 0].cumsum()),
    }


def large_calls():
    """By name; each takes no argument."""
    return distance_calls() | tree_calls() | partition_calls() | ordination_calls()
