"""Oracles for agglomeration: the textbook algorithm, and a replay that holds under ties."""

import re

import numpy as np
from scipy.spatial.distance import squareform

REDUCIBLE = ["single", "complete", "average", "weighted", "ward"]
METHODS = [*REDUCIBLE, "centroid", "median"]
ON_SQUARES = ("ward", "centroid", "median")


def lance_williams(method, nx, ny, nk, beta):
    """The coefficients of d(x, k), d(y, k), d(x, y) and |d(x, k) - d(y, k)|."""
    n = nx + ny
    if method == "ward":
        return (nx + nk) / (n + nk), (ny + nk) / (n + nk), -nk / (n + nk), 0
    return {
        "single": (0.5, 0.5, 0, -0.5),
        "complete": (0.5, 0.5, 0, 0.5),
        "average": (nx / n, ny / n, 0, 0),
        "weighted": (0.5, 0.5, 0, 0),
        "centroid": (nx / n, ny / n, -nx * ny / n**2, 0),
        "median": (0.5, 0.5, -0.25, 0),
        "flexible": ((1 - beta) / 2, (1 - beta) / 2, beta, 0),
    }[method]


class Textbook:
    """The full matrix of the clusters, updated one merge at a time, in float64 or wider."""

    def __init__(self, condensed, method, beta=-0.25):
        self.method, self.beta = method, beta
        self.power = 2 if method in ON_SQUARES else 1
        self.matrix = squareform(condensed.astype(np.result_type(condensed, float))) ** self.power
        np.fill_diagonal(self.matrix, np.inf)
        self.sizes = np.ones(len(self.matrix))
        self.nearest = self.matrix.argmin(axis=1)

    def closest_pair(self):
        x = self.matrix[np.arange(len(self.matrix)), self.nearest].argmin()
        return x, self.nearest[x]

    def distance(self, x, y):
        return max(self.matrix[x, y], 0) ** (1 / self.power)

    def merge(self, x, y):
        """The new cluster takes the place of y."""
        matrix, sizes = self.matrix, self.sizes
        sizes_x, sizes_y, sizes[[x, y]] = sizes[x], sizes[y], 0
        others = np.flatnonzero(sizes)
        a, b, c, d = lance_williams(self.method, sizes_x, sizes_y, sizes[others], self.beta)
        dx, dy = matrix[x, others], matrix[y, others]
        joint = a * dx + b * dy + c * matrix[x, y] + d * abs(dx - dy)
        matrix[x] = matrix[:, x] = np.inf
        matrix[y, others] = matrix[others, y] = joint
        sizes[y] = sizes_x + sizes_y

        lost = np.isin(self.nearest[others], (x, y))
        self.nearest[others[joint < matrix[others, self.nearest[others]]]] = y
        stale = np.append(others[lost], y)
        self.nearest[stale] = matrix[stale].argmin(axis=1)


def naive_linkage(condensed, method, beta=-0.25):
    clusters = Textbook(condensed, method, beta)
    nodes, rows = list(range(len(clusters.sizes))), []
    for node in range(len(nodes), 2 * len(nodes) - 1):
        x, y = clusters.closest_pair()
        height = clusters.distance(x, y)
        clusters.merge(x, y)
        rows.append([*sorted((nodes[x], nodes[y])), height, clusters.sizes[y]])
        nodes[y] = node
    return np.reshape(rows, (-1, 4))


def assert_replays(Z, condensed, method, beta=-0.25):
    """Each row of Z joins a closest pair of the clusters that the earlier rows left."""
    clusters = Textbook(condensed, method, beta)
    count = len(clusters.sizes)
    places = dict(enumerate(range(count)))
    assert Z.shape == (count - 1, 4)
    for step, (left, right, height, size) in enumerate(Z):
        assert left < right
        x, y = places.pop(left), places.pop(right)
        closest = clusters.distance(*clusters.closest_pair())
        assert abs(height - clusters.distance(x, y)) <= 1e-10 * height, (
            f"wrong height in row {step}"
        )
        assert height <= closest * (1 + 1e-10), f"row {step} is not a closest pair"
        clusters.merge(x, y)
        assert size == clusters.sizes[y]
        places[count + step] = y


def assert_same_tree(Z, expected):
    np.testing.assert_array_equal(Z[:, [0, 1, 3]], expected[:, [0, 1, 3]])
    np.testing.assert_allclose(Z[:, 2], expected[:, 2], rtol=1e-10, atol=0)


def bytes_needed(error):
    """What a MemoryError says that the job needs."""
    return int(re.findall(r"needs ([\d,]+) bytes", str(error))[0].replace(",", ""))
