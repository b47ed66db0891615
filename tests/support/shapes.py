"""Tables that lead agglomeration down each of its routes."""

import numpy as np

from tests.support.reference import real_table


def rng():
    return np.random.default_rng(0)


def noise(rows, columns):
    return rng().normal(size=(rows, columns))


def blobs(rows, columns, spread=0.3):
    centres = np.random.default_rng(1).normal(size=(12, columns))
    return centres[np.arange(rows) % 12] + spread * noise(rows, columns)


def sorted_rows(table):
    return table[np.argsort(table[:, 0])]


def hubs(rows):
    """Everyone's nearest are the few rows near the origin."""
    return noise(rows, 60) * rng().uniform(0.05, 1, size=(rows, 1))


def star(rows):
    """Condensed distances through one centre, in which no two items are near each other."""
    arms = rng().uniform(1, 2, rows)
    return (arms[:, None] + arms)[np.triu_indices(rows, 1)]


UNTIED = {
    "plane": lambda rows: rng().random((rows, 2)),
    "blobs": lambda rows: blobs(rows, 8),
    "wide noise": lambda rows: noise(rows, 40),
    "sorted": lambda rows: sorted_rows(blobs(rows, 3)),
    "hubs": hubs,
    "shrinking gaps": lambda rows: np.sqrt(np.arange(rows) + rng().random(rows) / 1e5)[:, None],
    "tight and far": lambda rows: 1e4 * blobs(rows, 30, spread=1e-10),
}

TIED = {
    "letters": lambda rows: real_table("letters")[:rows],
    "grid": lambda rows: np.column_stack(np.divmod(np.arange(rows), 47)).astype(float),
    "duplicates": lambda rows: rng().integers(4, size=(rows, 4)).astype(float),
    "binary": lambda rows: real_table("dna")[:rows, :60],
}
