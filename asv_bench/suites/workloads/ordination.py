"""Principal components, correspondence analysis, classical scaling and Procrustes."""

from functools import partial
from typing import Any

import numpy as np

import fastmva

from ..r import run_r
from ..tables import blobs, noise, real
from ..workload import Target, Workload, close, peer

TALL = Target("pca, tall, all components", worst=1)
TRUNCATED = Target("pca, 10 of 5,000 components", worst=1.5)
SMALL = Target("pca, small", worst=3)
COUNTS = Target("correspondence", worst=3)
SPARSE = Target("sparse tables, in memory proportional to their entries")
EXACT = Target("classical_mds against an exact solver", worst=30)
APPROXIMATE = Target("classical_mds against an approximate solver", worst=1)
SHAPES = Target("pca, other shapes and layouts", worst=2)
FITS = Target("procrustes", worst=2)
OTHERS = Target("other ordinations")


def tall(rows: int, columns: int, offset: float = 0) -> np.ndarray:
    return noise(rows, columns) * np.linspace(1, 3, columns) + offset


def low_rank(size: int, rank: int = 20) -> np.ndarray:
    rng = np.random.default_rng(1)
    return rng.normal(size=(size, rank)) @ rng.normal(size=(rank, size)) + noise(size, size)


def counts(rows: int, columns: int, association: float) -> np.ndarray:
    """Poisson counts on two gradients. With no association the spectrum is flat: the hard case."""
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(rows, 2)) * [1, 0.7] @ rng.normal(size=(2, columns))
    return rng.poisson(3 * np.exp(association * scores)).astype(float)


def sparse_counts(rows: int, columns: int, per_row: int = 20, topics: int = 12) -> Any:
    """Each row draws most of its columns from those of its topic."""
    rng = np.random.default_rng(0)
    row = np.arange(rows).repeat(per_row)
    column = rng.integers(columns // topics, size=len(row)) * topics + row % topics
    column = np.where(rng.random(len(row)) < 0.7, column, rng.integers(columns, size=len(row)))
    column[::per_row] = np.arange(rows) % columns
    return peer("scipy.sparse").csr_array((rng.integers(1, 5, len(row)) * 1.0, (row, column)))


def bray_curtis(size: int) -> np.ndarray:
    return peer("scipy.spatial.distance").pdist(real("satellite", size), "braycurtis")


def variances(table: Any, k: int | None = None) -> np.ndarray:
    return fastmva.pca(table, k).variances


def sklearn_variances(table: Any, k: int | None = None) -> np.ndarray:
    model = peer("sklearn.decomposition").PCA(k, random_state=0)
    model.fit_transform(table)
    return model.explained_variance_


def far_from_origin(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """The table and its true variances, which scikit-learn does not find."""
    table = tall(rows, columns, 1e8)
    return table, np.linalg.eigvalsh(np.cov((table - 1e8).T))[::-1]


def with_truth(table: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The table and its leading variances by ARPACK, as a randomised solver's are no standard."""
    svds = peer("scipy.sparse.linalg").svds
    values = svds(table - table.mean(axis=0), k, return_singular_vectors=False)
    return table, np.sort(values)[::-1] ** 2 / (len(table) - 1)


def against_truth(name: str, target: Target, make: Any, k: int | None) -> Workload:
    def relative(solve: Any, table: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return solve(table, k) / truth

    peers = {"scikit-learn": partial(relative, sklearn_variances)}
    return Workload(
        name, target, make, partial(relative, variances), peers, lambda ours, _: close(ours, 1)
    )


def as_frame(table: np.ndarray) -> tuple[Any]:
    return (peer("pandas").DataFrame(table),)


def prince_inertias(table: Any, analysis: str = "CA") -> np.ndarray:
    model = getattr(peer("prince"), analysis)(n_components=2, random_state=0).fit(table)
    model.row_coordinates(table)
    return model.eigenvalues_


def at_least_as_large(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """A randomised solver can only fall short of an eigenvalue, and by little."""
    return bool((ours >= theirs * (1 - 1e-9)).all() and np.allclose(ours, theirs, rtol=0.1))


def arpack_inertias(table: Any) -> np.ndarray:
    sparse = peer("scipy.sparse")
    rows, columns = (sparse.diags_array(table.sum(axis=axis) ** -0.5) for axis in (1, 0))
    values = peer("scipy.sparse.linalg").svds(rows @ table @ columns, 11)[1]
    return np.sort(values)[-2::-1] ** 2


def with_skbio_matrix(condensed: np.ndarray) -> tuple[np.ndarray, Any]:
    return condensed, peer("skbio").DistanceMatrix(condensed)


def skbio_eigenvalues(method: str, _: np.ndarray, matrix: Any) -> np.ndarray:
    pcoa = peer("skbio.stats.ordination").pcoa
    return pcoa(matrix, method, 2, seed=0, warn_neg_eigval=False).eigvals.to_numpy()


def classical(name: str, target: Target, method: str, make: Any) -> Workload:
    return Workload(
        f"classical_mds/{name}/5000/{method}",
        target,
        lambda: with_skbio_matrix(make()),
        lambda condensed, _: fastmva.classical_mds(condensed).eigenvalues,
        {"scikit-bio": partial(skbio_eigenvalues, method)},
        close if method == "eigh" else at_least_as_large,
    )


def by_cityblock(table: np.ndarray) -> Any:
    return fastmva.classical_mds(table, metric="cityblock")


def transform(name: str, fit: Any, make: Any, *shape: Any) -> Workload:
    """Places the rows of the table that was fitted."""
    return Workload(
        name,
        OTHERS,
        lambda: (fit(table := make(*shape)), table),
        lambda fitted, table: fitted.transform(table),
    )


WORKLOADS = [
    Workload(
        "pca/200000x100",
        TALL,
        lambda: (tall(200_000, 100),),
        variances,
        {"scikit-learn": sklearn_variances},
    ),
    against_truth("pca/200000x100/offset", TALL, lambda: far_from_origin(200_000, 100), None),
    against_truth("pca/5000x5000/k10", TRUNCATED, lambda: with_truth(low_rank(5000), 10), 10),
    Workload(
        "pca/150x4", SMALL, lambda: (tall(150, 4),), variances, {"scikit-learn": sklearn_variances}
    ),
    *(
        Workload(f"pca/{name}", SHAPES, make, variances, {"scikit-learn": sklearn_variances})
        for name, make in {
            "200000x12": lambda: (tall(200_000, 12),),
            "200000x12/Fortran": lambda: (np.asfortranarray(tall(200_000, 12)),),
            "sparse/20000x300/k2": lambda: (sparse_counts(20_000, 300, 9, 3), 2),
        }.items()
    ),
    Workload(
        "pca/500x5000",
        SHAPES,
        lambda: (tall(500, 5000),),
        lambda table: variances(table)[:-1],  # the last is 0
        {"scikit-learn": lambda table: sklearn_variances(table)[:-1]},
    ),
    transform("pca/transform/200000x100", fastmva.pca, tall, 200_000, 100),
    Workload(
        "pca/inverse_transform/200000x100",
        OTHERS,
        lambda: (fastmva.pca(tall(200_000, 100), 10),),
        lambda fit: fit.inverse_transform(fit.scores),
    ),
    Workload(
        "pca/sparse/100000x20000",
        SPARSE,
        lambda: (sparse_counts(100_000, 20_000), 10),
        variances,
        {"scikit-learn": sklearn_variances},
        peak_memory=200e6,
    ),
    Workload(
        "pca_from_covariance/1000",
        OTHERS,
        lambda: (np.cov(tall(2000, 1000).T),),
        lambda matrix: fastmva.pca_from_covariance(matrix).sdev,
        {"R": lambda matrix: run_r("princomp(covmat = x)$sdev", x=matrix)},
    ),
    *(
        Workload(
            f"correspondence/{name}/5000x1000",
            COUNTS,
            lambda association=association: as_frame(counts(5000, 1000, association)),
            lambda table: fastmva.correspondence(table).inertias,
            {"prince": prince_inertias},
            at_least_as_large,
        )
        for name, association in {"gradients": 0.3, "noise": 0}.items()
    ),
    Workload(
        "correspondence/sparse/100000x20000",
        SPARSE,
        lambda: (sparse_counts(100_000, 20_000),),
        lambda table: fastmva.correspondence(table, 10).inertias,
        {"SciPy": arpack_inertias},
        peak_memory=200e6,
    ),
    transform(
        "correspondence/transform/5000x1000", fastmva.correspondence, counts, 5000, 1000, 0.3
    ),
    Workload(
        "multiple_correspondence/20000x16",
        OTHERS,
        lambda: (peer("pandas").DataFrame(real("letters") // 4).astype("category"),),
        lambda table: fastmva.multiple_correspondence(table).indicator_inertias,
        {"prince": partial(prince_inertias, analysis="MCA")},
        at_least_as_large,
    ),
    classical("satellite", EXACT, "eigh", lambda: bray_curtis(5000)),
    classical("satellite", APPROXIMATE, "fsvd", lambda: bray_curtis(5000)),
    classical("blobs", APPROXIMATE, "fsvd", lambda: fastmva.pdist(blobs(5000, 10), "cityblock")),
    transform("classical_mds/transform/2000", by_cityblock, blobs, 2000, 10),
    Workload(
        "classical_mds/spectrum/1000",
        OTHERS,
        lambda: (by_cityblock(blobs(1000, 10)),),
        lambda fit: fit.spectrum(),
    ),
    *(
        Workload(
            f"procrustes/{rows}x{columns}",
            FITS,
            lambda shape=(rows, columns): (noise(*shape), blobs(*shape)),
            lambda x, y: fastmva.procrustes(x, y, symmetric=True).rss,
            {"SciPy": lambda x, y: peer("scipy.spatial").procrustes(x, y)[2]},
        )
        for rows, columns in [(100_000, 12), (2000, 180)]
    ),
    Workload(
        "procrustes/1000x3/999 permutations",
        OTHERS,
        lambda: (noise(1000, 3), blobs(1000, 3)),
        lambda x, y: fastmva.procrustes(x, y, symmetric=True, permutations=999).correlation,
        {"vegan": lambda x, y: run_r("protest(x, y)$t0", "library(vegan)", x=x, y=y)},
    ),
]
