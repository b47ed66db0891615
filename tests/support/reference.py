"""The tables in data/, and R's results on them (see tests/reference/README.md)."""

import json
import platform
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "tests/reference"


def book_table(name):
    """A table of data/book, by its name or by a case's `input.file`."""
    return pd.read_csv(ROOT / "data/book" / f"{Path(name).stem}.csv", index_col=0)


def real_table(name):
    """The numeric columns of a table of data/real."""
    return pd.read_csv(ROOT / f"data/real/{name}.csv.gz").select_dtypes("number").to_numpy(float)


def load_cases(topic):
    return json.loads((RESULTS / f"{topic}.json").read_text(encoding="utf-8"))["cases"]


def cases(topic, keep=lambda case: True):
    """R's cases on a topic, as parameters for pytest."""
    kept = [pytest.param(case, id=case["id"]) for case in load_cases(topic) if keep(case)]
    assert kept, f"no case of {topic} was kept"
    return kept


def case_by_id(topic, name):
    return next(case for case in load_cases(topic) if case["id"] == name)


def case_table(case):
    """The frame that R's call saw as `x`."""
    table = book_table(case["input"]["file"])
    columns = case["input"]["columns"]
    return table if columns is None else table[columns]


def case_data(case):
    """The `data` and `metric` that give the dissimilarities R's call saw as `d`."""
    if case["input"]["kind"] == "dissimilarity":
        return case_table(case), "precomputed"
    distance = case["input"]["distance"]
    return case_table(case), {"manhattan": "cityblock"}.get(distance, distance)


#: Elsewhere SciPy's compiler fuses multiplications with additions, which rounds another way.
scipys_bits = pytest.mark.skipif(
    platform.machine().lower() not in ("x86_64", "amd64"), reason="SciPy's bits are for x86-64"
)
