"""Reading back what a figure shows."""

from itertools import combinations

import numpy as np
from matplotlib.collections import PathCollection


def words(texts):
    return [text.get_text() for text in texts]


def marks(ax):
    """The points of each scatter."""
    return [np.asarray(c.get_offsets()) for c in ax.collections if isinstance(c, PathCollection)]


def assert_legible(texts, frame):
    """Once drawn, every text is visible, inside the frame and clear of the others."""
    texts[0].figure.canvas.draw()
    assert all(text.get_visible() for text in texts)
    boxes = {text: text.get_window_extent() for text in texts}
    for text, box in boxes.items():
        assert frame.contains(*box.min), text
        assert frame.contains(*box.max), text
    assert [(a, b) for a, b in combinations(texts, 2) if boxes[a].overlaps(boxes[b])] == []


def assert_one_scale(ax):
    ax.figure.canvas.draw()
    origin, corner = ax.transData.transform([[0, 0], [1, 1]])
    across, up = corner - origin
    assert abs(across / up - 1) < 0.01  # matplotlib leaves limits that are within 0.5%
