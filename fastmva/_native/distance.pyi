from typing import Any, TypedDict, type_check_only

from numpy.typing import NDArray

from fastmva._base.types import Floats, Indices

@type_check_only
class SquareSurvey(TypedDict):
    smallest: float
    largest_above: float
    largest_below: float
    asymmetry: float
    missing_above: int
    missing_below: int
    missing_both: int

class Metric:
    name: str
    weights: Floats | None
    root: Floats | None
    sparse_rows: Any
    def __init__(
        self,
        name: str,
        p: float = 0,
        weights: Floats | None = None,
        sparse: Any = None,
        form: str = "as given",
        to_cosine: bool = False,
        root: Floats | None = None,
        from_one: bool = False,
    ) -> None: ...

class Source:
    size: int
    values: NDArray[Any]
    metric: Metric | None
    def __init__(self, values: NDArray[Any], size: int, metric: Metric | None = None) -> None: ...

def pdist(source: Source, out: NDArray[Any]) -> bool: ...
def cdist(a: Floats, b: Floats, metric: Metric, out: NDArray[Any]) -> bool: ...
def transform(
    values: Floats,
    form: str,
    weights: Floats | None = None,
    squared_length: float = 1,
    starts: Indices | None = None,
) -> tuple[Floats, bool]: ...
def pack(cells: NDArray[Any], is_packed: bool) -> Floats: ...
def deviations(table: Any) -> tuple[Floats, Floats]: ...
def matrix_root(matrix: Any, inverts: bool) -> Floats | None: ...
def whiten(values: Floats, origins: Floats, root: Floats) -> Floats: ...
def plain_rows(data: Any, metric: Metric) -> Floats | None: ...
def plain_weights(data: Any, power: int = 1) -> Floats | None: ...
def plain_cdist(first: Any, second: Any, metric: Metric) -> Floats | None: ...
def convert(square: NDArray[Any], condensed: NDArray[Any], to_square: bool) -> None: ...
def survey(square: NDArray[Any]) -> SquareSurvey: ...
