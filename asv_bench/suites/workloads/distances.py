"""pdist, cdist, squareform and the calls built on them."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import numpy as np

import fastmva
from fastmva._base.settings import thread_count

from ..r import run_r
from ..tables import noise, uniform
from ..workload import Target, Timed, Workload, peer

SIZE = 5000

REAL = [
    *("euclidean", "sqeuclidean", "cityblock", "chebyshev", "canberra", "braycurtis", "hamming"),
    *("cosine", "correlation", "seuclidean", "mahalanobis"),
]
#: SciPy lacks these. It is given the rows transformed, for the nearest metric that it has.
BY_WAY_OF: dict[str, tuple[str, Callable[[np.ndarray], np.ndarray]]] = {
    "czekanowski": ("braycurtis", np.asarray),
    "chord": ("euclidean", lambda X: X / np.linalg.norm(X, axis=1, keepdims=True)),
    "hellinger": ("euclidean", lambda X: np.sqrt(X / X.sum(axis=1, keepdims=True))),
    "chisquare": (
        "euclidean",
        lambda X: X / X.sum(axis=1, keepdims=True) * np.sqrt(X.sum() / X.sum(axis=0)),
    ),
    "spearman": ("correlation", lambda X: peer("scipy.stats").rankdata(X, axis=1)),
}
#: All coefficients share one kernel. These are the ones that SciPy is quickest at.
BINARY = ["hamming", "dice", "rogerstanimoto", "jaccard"]
#: For other dense tables scikit-learn calls SciPy.
BY_BLAS = ("euclidean", "cosine")
NUMKONG = {
    "euclidean": "euclideans",
    "cosine": "angulars",
    "jaccard": "jaccards",
    "hamming": "hammings",
}


def scipy_distance() -> Any:
    return peer("scipy.spatial.distance")


def ours(name: str, *arguments: Any, **options: Any) -> Callable[..., Any]:
    call = getattr(fastmva, name)
    return lambda *tables: call(*tables, *arguments, **options)


def scipys(name: str, *arguments: Any, **options: Any) -> Callable[..., Any]:
    """Finds the function once, for its import would count in the smallest calls."""
    find = cache(lambda: getattr(scipy_distance(), name))
    return lambda *tables: find()(*tables, *arguments, **options)


def sklearn_square(metric: str, table: Any) -> np.ndarray:
    if metric == "correlation":
        metric, table = "cosine", table - table.mean(axis=1, keepdims=True)
    jobs = None if metric in BY_BLAS else -1
    return peer("sklearn.metrics").pairwise_distances(table, metric=metric, n_jobs=jobs)


def numkong_square(metric: str, table: np.ndarray) -> np.ndarray:
    """Its symmetric kernels fill the upper triangle; threads share them by rows."""
    kernel = getattr(peer("numkong"), f"{NUMKONG[metric]}_symmetric")
    is_packed = table.dtype == np.uint8
    dtype = {"jaccard": np.float32, "hamming": np.uint32}[metric] if is_packed else np.float64
    out = peer("numkong").empty((len(table), len(table)), dtype=np.dtype(dtype).name)
    options = {"out": out, **({"dtype": "uint1"} if is_packed else {})}
    threads = thread_count()
    edges = [round(len(table) * (1 - (1 - k / threads) ** 0.5)) for k in range(threads + 1)]
    with ThreadPoolExecutor(threads) as pool:
        list(
            pool.map(
                lambda a, b: kernel(table, start_row=a, end_row=b, **options), edges, edges[1:]
            )
        )
    return np.asarray(out)


def same_entries(mine: Any, theirs: Any, tolerance: float = 1e-9, unit: float = 1) -> bool:
    """A peer may give a square."""
    mine, theirs = np.asarray(mine), np.asarray(theirs)
    if theirs.ndim > mine.ndim:
        theirs = fastmva.squareform(theirs, checks=False)
    return np.allclose(mine * unit, theirs, rtol=tolerance, atol=1e-3 * tolerance)


def real_pdist(
    metric: str, columns: int, target: Target, peers: str = "all", **options: Any
) -> Workload:
    chosen = {"scipy": scipys("pdist", metric, **options)} if peers != "sklearn" else {}
    if peers != "scipy" and metric in (*BY_BLAS, "correlation"):
        chosen["sklearn"] = partial(sklearn_square, metric)
    if peers != "scipy" and metric in BY_BLAS:
        chosen["numkong"] = partial(numkong_square, metric)
    if metric == "jensenshannon":
        chosen["numkong"] = lambda table: np.asarray(
            peer("numkong").cdist(
                *[table / table.sum(axis=1, keepdims=True)] * 2, "jsd", threads=thread_count()
            )
        )
    label = "-".join([metric, *map(str, options.values())])
    return Workload(
        f"pdist/{label}/{SIZE}x{columns}" + ("" if peers == "all" else f"/{peers}"),
        target,
        lambda: (uniform(SIZE, columns),),
        ours("pdist", metric, **options),
        chosen,
        partial(same_entries, tolerance=1e-8),
    )


def blas_tanimoto(table: np.ndarray) -> np.ndarray:
    products = table @ table.T
    squares = products.diagonal()
    return 1 - products / (squares[:, None] + squares - products)


def beyond_scipy(metric: str, columns: int, target: Target) -> Workload:
    peers: dict[str, Callable[..., Any]] = {"numpy": blas_tanimoto}
    if metric in BY_WAY_OF:
        name, transform = BY_WAY_OF[metric]
        peers = {"scipy": lambda table: scipy_distance().pdist(transform(table), name)}
        if name != "braycurtis":
            peers["sklearn"] = lambda table: sklearn_square(name, transform(table))
    return Workload(
        f"pdist/{metric}/{SIZE}x{columns}",
        target,
        lambda: (uniform(SIZE, columns),),
        ours("pdist", metric),
        peers,
        partial(same_entries, tolerance=1e-7),
    )


def real_valued() -> Iterator[Workload]:
    for columns, ratio in [(32, 4), (4, 1.5)]:
        target = Target(f"each real-valued metric, {columns} columns", ratio)
        yield from (real_pdist(metric, columns, target) for metric in REAL)
        yield from (beyond_scipy(metric, columns, target) for metric in (*BY_WAY_OF, "tanimoto"))
    for p in (3, 1.5):
        yield real_pdist("minkowski", 32, Target("minkowski", 15), p=p)
    yield real_pdist("jensenshannon", 32, Target("jensenshannon", 8))
    for peers, name, ratio in [("sklearn", "scikit-learn", 1.3), ("scipy", "SciPy", 12)]:
        target = Target(f"inner products, 768 columns, against {name}", ratio)
        for metric in ("euclidean", "cosine", "correlation"):
            yield real_pdist(metric, 768, target, peers)
    for metric in ("cityblock", "chebyshev", "canberra", "braycurtis"):
        yield real_pdist(metric, 768, Target("other metrics, 768 columns", 6))


def reused_out() -> Iterator[Workload]:
    def make() -> tuple[np.ndarray, ...]:
        return noise(SIZE, 32), *np.ones((2, SIZE * (SIZE - 1) // 2))

    for metric in ("euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski", "canberra"):
        yield Workload(
            f"pdist/{metric}/{SIZE}x32/out",
            Target("pdist into a reused out, 32 columns", worst=4, geometric_mean=5),
            make,
            lambda table, out, _, metric=metric: fastmva.pdist(table, metric, out=out),
            {
                "scipy": lambda table, _, out, metric=metric: scipy_distance().pdist(
                    table, metric, out=out
                )
            },
        )


def binary() -> Iterator[Workload]:
    for metric in BINARY:
        yield Workload(
            f"pdist/{metric}/{SIZE}x1024 truths",
            Target("binary coefficients, 1,024 bits, against SciPy", 100),
            lambda: (uniform(SIZE, 1024) < 0.3,),
            ours("pdist", metric),
            {"scipy": scipys("pdist", metric)},
            same_entries,
        )
    for metric, unit in [("jaccard", 1), ("hamming", 1024)]:
        yield Workload(
            f"pdist/{metric}/{SIZE}x1024 packed",
            Target("binary coefficients, 1,024 bits, against numkong", 4),
            lambda: (np.packbits(uniform(SIZE, 1024) < 0.3, axis=1),),
            ours("pdist", metric, packed=True, dtype=np.float32),  # numkong too writes 4 bytes
            {"numkong": partial(numkong_square, metric)},
            partial(same_entries, tolerance=1e-6, unit=unit),
        )


def mixed_table() -> tuple[np.ndarray]:
    """Four numeric columns, then two each of ordered, nominal and asymmetric ones."""
    table = uniform(SIZE, 10)
    table[:, 4:] = np.floor(table[:, 4:] * [5, 5, 4, 8, 2, 2])
    return (table,)


def daisy(table: np.ndarray) -> Timed:
    setup = """library(cluster); x <- data.frame(x)
    x[5:6] <- lapply(x[5:6], ordered); x[7:8] <- lapply(x[7:8], factor)"""
    return run_r("daisy(x, 'gower', type = list(asymm = 9:10))", setup, x=table)


def gower() -> Iterator[Workload]:
    types = ["numeric"] * 4 + ["ordered"] * 2 + ["nominal"] * 2 + ["asymmetric"] * 2
    yield Workload(
        f"pdist/gower/{SIZE}x10",
        Target("Gower, 10 mixed columns", 50),
        mixed_table,
        ours("pdist", "gower", types=types),
        {"R": daisy},
    )


def small_calls() -> Iterator[Workload]:
    def beside_scipy(
        name: str, make: Callable[[], tuple[Any, ...]], *arguments: Any, **options: Any
    ) -> Workload:
        call = name.partition("/")[0]
        peers = {"scipy": scipys(call, *arguments, **options)}
        return Workload(
            name,
            Target("never slower than SciPy", 1),
            make,
            ours(call, *arguments, **options),
            peers,
            same_entries,
        )

    def tables(metric: str, columns: int, *sizes: int) -> tuple[np.ndarray, ...]:
        table = uniform(sum(sizes), columns)
        return tuple(np.split(table < 0.5 if metric == "jaccard" else table, sizes[:-1]))

    weights = np.arange(1.0, 5)
    cases: list[tuple[str, dict[str, Any]]] = [
        *((metric, {}) for metric in (*REAL, "minkowski", "jensenshannon", "jaccard")),
        ("euclidean", {"w": weights}),
        ("minkowski", {"w": weights, "p": 3}),
        ("seuclidean", {"V": weights}),
        ("mahalanobis", {"VI": np.diag(weights) + 1}),
    ]
    shapes = {"pdist/10x4": (4, 10), "cdist/10x10x4": (4, 10, 10)}
    shapes |= {f"cdist/1x{SIZE}x{columns}": (columns, 1, SIZE) for columns in (4, 32)}
    for metric, options in cases:
        for name, shape in shapes.items():
            if shape[0] == len(weights) or not options:
                label = name.replace("/", f"/{'-'.join([metric, *options])}/")
                yield beside_scipy(label, partial(tables, metric, *shape), metric, **options)
    yield beside_scipy("cdist/lists/10x10x4", lambda: (uniform(10, 4).tolist(),) * 2)
    for size in (10, SIZE):
        yield beside_scipy(
            f"squareform/to square/{size}", lambda n=size: (fastmva.pdist(noise(n, 2)),)
        )
        yield beside_scipy(
            f"squareform/to condensed/{size}",
            lambda n=size: (fastmva.squareform(fastmva.pdist(noise(n, 2))),),
        )


def other_calls() -> Iterator[Workload]:
    target = Target("missing values, sparse tables and named results")

    def gappy() -> tuple[np.ndarray]:
        return (np.where(uniform(SIZE, 32) < 0.1, np.nan, noise(SIZE, 32)),)

    def documents() -> tuple[Any]:
        rng = np.random.default_rng(0)
        return (peer("scipy.sparse").random_array((SIZE, 50_000), density=0.001, rng=rng).tocsr(),)

    by_sklearn = {
        "sklearn": lambda table: peer("sklearn.metrics.pairwise").nan_euclidean_distances(table)
    }
    yield Workload(
        f"pdist/omit/{SIZE}x32",
        target,
        gappy,
        ours("pdist", nan_policy="omit"),
        by_sklearn,
        same_entries,
    )
    for metric in ("cosine", "cityblock"):
        by_sklearn = {"sklearn": partial(sklearn_square, metric)}
        yield Workload(
            f"pdist/sparse {metric}/{SIZE}x50000",
            target,
            documents,
            ours("pdist", metric),
            by_sklearn,
            same_entries,
        )
    yield Workload(
        f"dissimilarity/braycurtis/{SIZE}x32",
        target,
        lambda: (uniform(SIZE, 32),),
        ours("dissimilarity", "braycurtis"),
        {"scipy": scipys("pdist", "braycurtis")},
    )
    yield Workload(
        f"similarity/correlation/200x{SIZE}",
        target,
        lambda: (noise(200, SIZE),),
        ours("similarity", "correlation", between="columns"),
        {"numpy": partial(np.corrcoef, rowvar=False)},
        same_entries,
    )


WORKLOADS = [*real_valued(), *reused_out(), *binary(), *gower(), *small_calls(), *other_calls()]
