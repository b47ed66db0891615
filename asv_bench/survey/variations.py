"""The tables of the survey. Each differs from the usual one in size, shape or way in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from asv_bench.suites import tables
from asv_bench.suites.workload import peer

COLUMNS = 12
TINY, SMALL = 20, 60
MANY = 30
Shape = Callable[[np.random.Generator, int], np.ndarray]


def groups(rng: np.random.Generator, rows: int, columns: int = COLUMNS) -> np.ndarray:
    """Six clouds of unequal sizes and spreads."""
    labels = rng.choice(6, size=rows, p=np.arange(1, 7) / 21)
    spreads = rng.uniform(0.5, 1.5, size=(6, columns))
    centres = 2 * rng.normal(size=(6, columns))
    return centres[labels] + spreads[labels] * rng.normal(size=(rows, columns))


def sorted_rows(rng: np.random.Generator, rows: int) -> np.ndarray:
    table = groups(rng, rows) + np.linspace(0, 50, rows)[:, None]
    return table[table[:, 0].argsort()]


def duplicates(rng: np.random.Generator, rows: int) -> np.ndarray:
    return groups(rng, rows // 5)[rng.integers(rows // 5, size=rows)]


def outliers(rng: np.random.Generator, rows: int) -> np.ndarray:
    """One huge cluster, and a row in 50 far from it."""
    return rng.normal(size=(rows, COLUMNS)) * np.where(np.arange(rows) % 50, 1, 100)[:, None]


SHAPES: dict[str, Shape] = {
    "sorted": sorted_rows,
    "duplicates": duplicates,
    "outliers": outliers,
    "heavy tails": lambda rng, rows: rng.standard_t(1.5, size=(rows, COLUMNS)),
    "1 column": lambda rng, rows: groups(rng, rows, 1),
    "5000 columns": lambda rng, rows: groups(rng, min(rows, 500), 5000),
    "satellite": lambda _, rows: tables.real("satellite", rows),
    "dna": lambda _, rows: tables.real("dna", rows),
}
WAYS_IN: dict[str, Callable[[np.ndarray], Any]] = {
    "float32": lambda table: table.astype(np.float32),
    "Fortran": np.asfortranarray,
    "pandas": lambda table: peer("pandas").DataFrame(table),
    "polars": lambda table: peer("polars").DataFrame(table),
    "sparse": lambda table: peer("scipy.sparse").csr_array(table),
}


@dataclass(frozen=True)
class Variation:
    name: str
    rows: int
    shape: Shape = groups
    way_in: Callable[[np.ndarray], Any] = np.asarray
    #: Each run goes through this many tables, so that no branch can be learnt by heart.
    tables: int = 1


def mostly_zeros(rng: np.random.Generator, rows: int) -> np.ndarray:
    table = groups(rng, rows, 300)
    is_kept = table >= np.quantile(table, 0.97, axis=1, keepdims=True)
    is_kept[np.arange(300) % rows, np.arange(300)] = True  # so that no column is constant
    return np.where(is_kept, table, 0)


def variations(usual: int) -> Iterator[Variation]:
    yield Variation("tiny", TINY, tables=MANY)
    yield Variation("small", SMALL, tables=MANY)
    yield from (Variation("usual", usual), Variation("large", 10 * usual))
    yield from (Variation(name, usual, shape) for name, shape in SHAPES.items())
    for name, way_in in WAYS_IN.items():
        shape = mostly_zeros if name == "sparse" else groups
        yield Variation(name, usual, shape, way_in)
        yield Variation(f"tiny {name}", TINY, shape, way_in, MANY)
