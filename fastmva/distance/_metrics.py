"""From a metric's name and options to a kernel, and the rows that it is to measure."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastmva._base.arguments import read_choice, read_weights
from fastmva._base.errors import unknown_choice
from fastmva._base.tables import Table, is_sparse, read_table
from fastmva._native.distance import Metric
from fastmva.distance import _binary, _norms, _profiles, _standardised
from fastmva.distance._cells import is_dense, read_sparse, stored, to_sparse
from fastmva.distance._gower import gower
from fastmva.distance._mixed import read_mixed
from fastmva.distance._request import Prepared, Purpose, Request


class Recipe(NamedTuple):
    make: Callable[[Request], Prepared]
    options: tuple[str, ...] = ("w",)


TERMWISE = ("sqeuclidean", "cityblock", "chebyshev", "canberra", "braycurtis")
BINARY = Recipe(_binary.coefficient, ("w", "packed"))
RECIPES = {
    "euclidean": Recipe(_norms.euclidean),
    **dict.fromkeys(TERMWISE, Recipe(_norms.termwise)),
    "minkowski": Recipe(_norms.minkowski, ("w", "p")),
    "czekanowski": Recipe(_norms.czekanowski),
    "seuclidean": Recipe(_standardised.seuclidean, ("V",)),
    "mahalanobis": Recipe(_standardised.mahalanobis, ("VI",)),
    "cosine": Recipe(_profiles.cosine),
    "correlation": Recipe(_profiles.correlation),
    "spearman": Recipe(_profiles.spearman, ()),
    "chord": Recipe(_profiles.chord, ()),
    "hellinger": Recipe(_profiles.hellinger, ()),
    "chisquare": Recipe(_profiles.chisquare, ()),
    "jensenshannon": Recipe(_profiles.jensenshannon, ()),
    **dict.fromkeys(_binary.ON_BITS, Recipe(_binary.real_or_bits, BINARY.options)),
    **dict.fromkeys(_binary.COEFFICIENTS, BINARY),
    "gower": Recipe(gower, ("w", "types", "ranges")),
}
ALIASES = {
    "euclidean": ("euclid", "eu", "e", "l2"),
    "sqeuclidean": ("sqeuclid", "sqe"),
    "cityblock": ("cblock", "cb", "c", "manhattan", "l1"),
    "chebyshev": ("chebychev", "cheby", "cheb", "ch"),
    "minkowski": ("pnorm", "mi", "m"),
    "seuclidean": ("se", "s"),
    "mahalanobis": ("mahal", "mah"),
    "cosine": ("cos",),
    "correlation": ("co",),
    "jensenshannon": ("js",),
    "hamming": ("matching", "hamm", "ha", "h"),
    "jaccard": ("jacc", "ja", "j"),
    "rogers_tanimoto": ("rogerstanimoto",),
    "russell_rao": ("russellrao",),
    "sokal_sneath_2": ("sokalsneath",),
}
NAMES = {alias: name for name in RECIPES for alias in (name, *ALIASES.get(name, ()))}
PLAIN = {name: Metric(name) for name in ("euclidean", *TERMWISE)}
FOR_METHOD = Purpose()
#: Arguments of other calls, which end up among the options.
SLIPS = {
    "scale": ' To standardise the columns, use metric="seuclidean".',
    "linkage": " The linkage is named by the argument method.",
}


def read_metric(metric: Any) -> str | None:
    """A metric's own name, or None for a function that has to be called."""
    if type(metric) is str and metric in NAMES:
        return NAMES[metric]
    if callable(metric):
        is_scipys = getattr(metric, "__module__", None) == "scipy.spatial.distance"
        return NAMES.get(metric.__name__) if is_scipys else None
    name = metric.lower() if isinstance(metric, str) else ""
    if name == _binary.UNBOUNDED:
        raise ValueError(f"{name} has no upper bound, so it is a similarity but not a metric.")
    if name not in NAMES:
        raise unknown_choice("metric", metric, RECIPES)
    return NAMES[name]


def is_special(data: Any, metric: str, options: dict[str, Any]) -> bool:
    """Whether the metric takes this table as something other than dense float64."""
    if metric == "gower" or _binary.is_packed(options):
        return True
    if type(data) is not np.ndarray:
        return is_sparse(data)
    is_bits = data.dtype.kind == "b" and data.ndim == 2 and data.shape[1] > 0
    return is_bits and "packed" in RECIPES.get(metric, BINARY).options


def read_rows(data: Any, argument: str, metric: str, options: dict[str, Any]) -> Table:
    """A table, perhaps of no rows, as the named metric takes it."""
    if not is_special(data, metric, options):
        return read_table(data, argument, missing=omits(options), empty=True)
    if metric == "gower":
        return read_mixed(data, argument)
    if _binary.is_packed(options):
        return _binary.read_packed(data, argument)
    if is_sparse(data):
        return read_sparse(data, argument, omits(options))
    return Table(np.ascontiguousarray(data))


def omits(options: dict[str, Any]) -> bool:
    policy = options.get("nan_policy", "raise")
    if type(policy) is str and policy == "raise":
        return False
    return bool(read_choice(policy, "nan_policy", ("raise", "omit")) == "omit")


def prepare(
    tables: Sequence[Table], metric: Any, options: dict[str, Any], purpose: Purpose = FOR_METHOD
) -> Prepared:
    """Check a named metric and its options against tables that have the same columns."""
    name = metric if purpose.is_similarity else read_metric(metric)
    if name is None:
        raise TypeError("A function cannot be the metric here. Give dissimilarities instead.")
    cells: list[Any] = [table.values for table in tables]
    all_dense = all(map(is_dense, cells))
    if name in PLAIN and all_dense and not options:
        return Prepared(PLAIN[name], cells)

    recipe = RECIPES.get(name, BINARY)
    for option in options:
        if option not in recipe.options and option != "nan_policy":
            raise TypeError(f"The {name} metric has no option {option!r}.{SLIPS.get(option, '')}")
    sizes = [table.shape[0] for table in cells]
    if 0 in sizes or (sizes == [1] and not (purpose.is_similarity or purpose.is_method)):
        kernel = Metric("euclidean", from_one=purpose.from_one)
        return Prepared(kernel, [np.zeros((size, 1)) for size in sizes])  # no pairs
    if not all_dense:
        cells = [to_sparse(table) if is_dense(table) else table for table in cells]

    weights = None
    if options.get("w") is not None and name != "gower":
        if _binary.is_packed(options):
            raise TypeError("Packed bits cannot have weights. Unpack them with np.unpackbits.")
        allows_no_columns = not purpose.is_method and (name in PLAIN or name == "minkowski")
        if allows_no_columns and np.array_equal(options["w"], np.zeros(cells[0].shape[1])):
            alike = [Table(np.zeros((size, 1))) for size in sizes]
            return prepare(alike, name, options | {"w": None}, purpose)
        weights = read_weights(options["w"], "w", cells[0].shape[1], of="column")
        if not weights.all():
            kept = np.flatnonzero(weights)
            cells = [t.take(kept, axis=1) if all_dense else t[:, kept] for t in cells]
            weights = weights[kept]
    has_gaps = omits(options) and any(np.isnan(stored(table)).any() for table in cells)
    return recipe.make(Request(name, options, purpose, tables, cells, weights, has_gaps))
