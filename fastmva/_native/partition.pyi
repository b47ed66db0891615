from typing import TypedDict, type_check_only

from fastmva._base.types import Floats, Indices
from fastmva._native.distance import Source

@type_check_only
class KMeansOutcome(TypedDict):
    distinct_rows: int
    iterations: int
    converged: bool
    magnification: float

def kmeans(
    values: Floats,
    scales: Floats | None,
    weights: Floats | None,
    k: int,
    algorithm: str,
    max_iter: int,
    centres: Floats | None,
    labels: Indices | None,
    spreads_seeds: bool,
    seeds: Indices,
    out: tuple[Indices, Floats, Floats, Floats, Floats, Floats],
) -> KMeansOutcome: ...
def nearest_centres(
    values: Floats, centres: Floats, scales: Floats | None, labels: Indices
) -> None: ...
def kmedoids(
    source: Source,
    given: Indices | None,
    seeds: Indices,
    labels: Indices,
    medoids: Indices,
    distances: Floats,
    start_losses: Floats,
) -> int: ...
def kmedoids_bytes(size: int, k: int) -> float: ...
