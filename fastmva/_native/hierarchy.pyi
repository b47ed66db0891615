from fastmva._base.types import Floats, Indices
from fastmva._native.distance import Source

def linkage(
    source: Source,
    method: bytes,
    beta: float,
    up_to: float,
    plain_chain: bool,
    budget: float,
    free_memory: float,
    z: Floats,
) -> tuple[int, float]: ...
def plain_linkage(data: Floats, method: bytes) -> Floats | None: ...
def mst(source: Source, edges: Indices, lengths: Floats) -> None: ...
def plain_mst(data: Floats) -> tuple[Indices, Floats] | None: ...
