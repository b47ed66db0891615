"""Trees to test on, and plain versions of what is done with them."""

from itertools import product

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

METHODS = ["single", "complete", "average", "ward", "centroid"]


def points(size, tied=False, columns=3, seed=0):
    rng = np.random.default_rng([size, seed])
    return rng.integers(4, size=(size, columns)) * 1.0 if tied else rng.normal(size=(size, columns))


def scipy_tree(size, method, tied=False):
    return hierarchy.linkage(pdist(points(size, tied)), method)


def chain(size):
    """Leaf k joins all those before it, at height k."""
    steps = np.arange(1.0, size)
    return np.column_stack([np.append(0, size + steps[:-1] - 1), steps, steps, steps + 1])


def from_r(result):
    """The linkage matrix of a reference case, with its children in R's order."""
    merge = np.array(result["merge"])
    size = len(merge) + 1
    nodes = np.where(merge < 0, -merge - 1, merge + size - 1)
    counts = [1] * size
    for left, right in nodes:
        counts.append(counts[left] + counts[right])
    return np.column_stack([nodes, result["height"], counts[size:]])


def path_length(order, square):
    return square[order[:-1], order[1:]].sum()


def least_length_of_all_orders(Z, square):
    orders = [[[leaf]] for leaf in range(len(square))]
    for left, right in Z[:, :2].astype(int):
        pairs = list(product(orders[left], orders[right]))
        orders.append([a + b for a, b in pairs] + [b + a for a, b in pairs])
    return min(path_length(order, square) for order in orders[-1])


def least_length_by_recurrence(Z, square):
    """Keeps each node's least lengths between every two of its leaves, inf where there is none."""
    nodes = [([leaf], np.zeros((1, 1))) for leaf in range(len(square))]
    for left, right in Z[:, :2].astype(int):
        (a, within_a), (b, within_b) = nodes[left], nodes[right]
        halfway = (within_a[:, :, None] + square[np.ix_(a, b)]).min(axis=1)
        across = (halfway[:, :, None] + within_b).min(axis=1)
        nodes.append(
            (a + b, np.block([[within_a + np.inf, across], [across.T, within_b + np.inf]]))
        )
    return nodes[-1][1].min()


def plain_diana(condensed):
    """The cophenetic matrix of the textbook algorithm. Of equals, it takes the first item."""
    square = squareform(condensed)
    heights, waiting = np.zeros_like(square), [list(range(len(square)))]
    while waiting:
        rest = waiting.pop()
        if len(rest) == 1:
            continue
        within = square[np.ix_(rest, rest)]
        splinter = [rest.pop(within.sum(axis=1).argmax())]
        while len(rest) > 1:
            to_rest, to_splinter = (square[np.ix_(rest, to)].sum(axis=1) for to in (rest, splinter))
            gains = to_rest * len(splinter) - to_splinter * (len(rest) - 1)
            if gains.max() <= 0:
                break
            splinter.append(rest.pop(gains.argmax()))
        heights[np.ix_(rest, splinter)] = heights[np.ix_(splinter, rest)] = within.max()
        waiting += [rest, sorted(splinter)]
    return squareform(heights)
