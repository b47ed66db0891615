from collections.abc import Sequence
from typing import TypedDict, type_check_only

from fastmva._base.types import Floats, Indices

@type_check_only
class Report(TypedDict):
    loglik: float
    classification_loglik: float
    iterations: int
    status: int

def search(
    data: tuple[Floats, Floats | None],
    sample: tuple[Floats, Floats | None],
    origin: Floats,
    resolutions: Floats,
    candidates: Sequence[tuple[str, int, float, list[Indices]]],
    best: tuple[Floats, Floats, Floats],
    *,
    tolerance: float,
    ridge: float,
    max_iterations: int,
    classify: bool,
    by_icl: bool,
) -> tuple[int, list[Report]]: ...
def predict(
    values: Floats,
    parameters: tuple[Floats, Floats, Floats],
    diagonal: bool,
    labels: Indices,
    probabilities: Floats,
    log_densities: Floats,
) -> bool: ...
