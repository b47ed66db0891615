"""The tables that benchmarks run on."""

from pathlib import Path

import numpy as np

REAL = Path(__file__).parents[2] / "data/real"
REAL_COLUMNS = {"letters": range(1, 17), "satellite": range(36), "dna": range(180)}


def real(name: str, rows: int | None = None) -> np.ndarray:
    file, columns = REAL / f"{name}.csv.gz", REAL_COLUMNS[name]
    return np.loadtxt(file, delimiter=",", skiprows=1, usecols=columns, max_rows=rows)


def uniform(rows: int, columns: int) -> np.ndarray:
    return np.random.default_rng(0).random((rows, columns))


def noise(rows: int, columns: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(rows, columns))


def blobs(rows: int, columns: int, count: int = 30) -> np.ndarray:
    rng = np.random.default_rng(1)
    centres = 2 * rng.normal(size=(count, columns))
    return centres[rng.integers(count, size=rows)] + noise(rows, columns)


def duplicates(rows: int) -> np.ndarray:
    """256 distinct rows."""
    return np.random.default_rng(0).integers(4, size=(rows, 4)).astype(float)
