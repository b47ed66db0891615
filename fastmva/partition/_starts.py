"""Random starts: how many, their seeds, and how many of them agree."""

from typing import Any

import numpy as np

from fastmva._base.arguments import read_count
from fastmva._base.types import Floats, Indices

FEWEST_STARTS = 5
MOST_STARTS = 100
#: By default, as many starts are made as fit in this much work.
WORK_FOR_STARTS = 200_000_000
#: A loss within this share of the least has reached it.
SAME_LOSS = 1e-9


def draw_seeds(n_init: int | None, rng: Any, work: int, is_given: bool) -> Indices:
    """One seed for each start, of `work` each. `is_given` if the user has said where to start."""
    if n_init is not None:
        count = read_count(n_init, "n_init", most=10_000_000)
    else:
        count = 1 if is_given else min(max(WORK_FOR_STARTS // work, FEWEST_STARTS), MOST_STARTS)
    if is_given and count > 1:
        raise ValueError(f"init gives the one start, so n_init cannot be {count}. Leave it out.")
    return np.random.default_rng(rng).integers(2**63, size=count)


def count_best(losses: Floats) -> int:
    return int(np.count_nonzero(losses <= losses.min() * (1 + SAME_LOSS)))


class TooFewDistinctError(ValueError):
    """More clusters were asked for than there are `distinct` items."""

    distinct: int


def too_few_distinct(k: int, distinct: int, argument: str, noun: str) -> ValueError:
    error = TooFewDistinctError(
        f"k is {k:,}, but {argument} has only {distinct:,} distinct {noun}. Ask for fewer clusters."
    )
    error.distinct = distinct
    return error
