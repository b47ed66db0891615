from fastmva._base.types import Floats, Indices

MOST_ITEMS: int
STOPS: tuple[str, ...]

def isotonic(
    y: Floats,
    weights: Floats | None,
    increasing: bool,
    fitted: Floats,
    block_weights: Floats,
    block_starts: Indices,
) -> int: ...
def fit_maps(
    dissimilarities: Floats,
    weights: Floats | None,
    ties: str | None,
    max_iter: int,
    tol: float,
    maps: Floats,
    stresses: Floats,
    iterations: Indices,
    stops: Indices,
    item_residuals: Floats,
) -> tuple[int, float, float, float]: ...
def disparities(
    dissimilarities: Floats,
    weights: Floats | None,
    ties: str | None,
    map: Floats,
    positions: Indices,
    out: Floats | None,
) -> int: ...
def place(
    map: Floats,
    lower: Floats,
    upper: Floats,
    weights: Floats | None,
    squared_stress: float,
    out: Floats,
) -> None: ...
def fill_by_detours(dissimilarities: Floats, items: int) -> None: ...
