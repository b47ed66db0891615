"""Where the examples read their tables and write their figures."""

import sys
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

ROOT = Path(__file__).parents[1]


def read(name: str) -> pd.DataFrame:
    """A table of data/book, whose first column names the rows."""
    return pd.read_csv(ROOT / "data/book" / f"{name}.csv", index_col=0)


def save(figure: Figure, name: str) -> None:
    """Write a PNG into the folder given on the command line, or else into build/examples."""
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build/examples"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.png"
    figure.savefig(path, dpi=100)
    print(f"Wrote {path}")
