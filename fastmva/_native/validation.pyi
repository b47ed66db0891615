from fastmva._base.types import Floats, Indices
from fastmva._native.distance import Source

def silhouettes(
    source: Source, labels: Indices, spare_bytes: float, widths: Floats, neighbors: Indices
) -> None: ...
def sums_within(source: Source, labels: Indices, spare_bytes: float, sums: Floats) -> None: ...
