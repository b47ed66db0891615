"""Marshalling for src_c/distance."""

from mmap import mmap

import numpy as np

from cpython.pyport cimport PY_SSIZE_T_MAX

from fastmva._native._fastmva cimport Call, brief_host, kernel_table
from fastmva._native.arrays cimport (
    address,
    doubles,
    doubles_out,
    indices,
    new_table,
    reals,
    view_plain,
)

cdef DistanceKernels* kernels = <DistanceKernels*>kernel_table("distance")
cdef const char* ANY_NUMBER = "?bBhHiIlLqQefdF"
cdef object empty = np.empty, ndarray = np.ndarray
# A larger result is checked against free memory.
cdef Index MOST_PLAIN_PAIRS = 1_000_000
# More rows repay being multiplied by a metric's root beforehand.
cdef Index MOST_UNWHITENED = 64
cdef Index MOST_BRIEF_TERMS = 100_000
cdef dict FORMS = {
    "as given": <int>RowForm.kAsGiven,
    "finite": <int>RowForm.kFinite,
    "unit": <int>RowForm.kUnit,
    "centred": <int>RowForm.kCentred,
    "shares": <int>RowForm.kShares,
    "root shares": <int>RowForm.kRootShares,
    "entropy": <int>RowForm.kEntropy,
    "bits": <int>RowForm.kBits,
}


cdef class Metric:
    """A metric's kernel, by name, and its parameters.

    With `sparse`, a CSR array in canonical form, a table is a column of its row numbers.
    Only `pdist` and `cdist` heed `form`, `to_cosine` and `from_one`.
    """

    def __cinit__(
        self,
        str name,
        double p=0,
        weights=None,
        sparse=None,
        form="as given",
        bint to_cosine=False,
        root=None,
        bint from_one=False,
    ):
        self.name, self.encoded_name, self.weights, self.root = name, name.encode(), weights, root
        self.spec = MetricSpec(
            self.encoded_name, p, doubles(weights, -1), False, NULL, doubles(root, -1)
        )
        self.steps = Steps(<RowForm><int>FORMS[form], to_cosine, from_one)
        if sparse is not None:
            self.sparse_rows, self.sparse_arrays = sparse, view_sparse(sparse, &self.sparse)
            self.spec.sparse = &self.sparse


cdef class Source:
    """Dissimilarities among `size` items: a square or condensed matrix, or rows with a metric."""

    def __cinit__(self, values, Index size, Metric metric=None):
        self.values, self.size, self.metric = values, size, metric
        if metric is None:
            self.spec.matrix = as_matrix(values, size, False)
            while isinstance(values, ndarray):
                values = values.base
            self.spec.is_on_disk = isinstance(values, mmap)
        else:
            self.spec.table, self.spec.metric = as_table(values, metric), metric.spec
            self.size = self.spec.table.rows


# Returns the arrays that `rows` points into.
cdef tuple view_sparse(sparse, SparseRows* rows):
    starts, places = np.asarray(sparse.indptr, "q"), np.asarray(sparse.indices, "q")
    rows.rows, rows.columns = sparse.shape
    rows.starts = indices(starts, rows.rows + 1)
    rows.places = indices(places, rows.starts[rows.rows])
    rows.values = doubles(sparse.data, rows.starts[rows.rows])
    return sparse.data, starts, places


cdef Matrix as_matrix(values, Index size, bint writable) except *:
    cdef bint is_square = values.ndim == 2
    cdef Index count = size * size if is_square else size * (size - 1) // 2
    return Matrix(reals(values, count, writable), size, is_square, values.itemsize == 4)


cdef Table as_table(values, Metric metric) except *:
    cdef Index rows, columns
    rows, columns = values.shape
    cdef Index width = metric.sparse.columns if metric.spec.sparse else columns
    doubles(metric.weights, width)
    doubles(metric.root, width * width)
    return Table(doubles(values, rows * columns), rows, columns)


def pdist(Source source not None, out):
    cdef Matrix matrix = as_matrix(out, source.size, True)
    if matrix.is_square:
        doubles(out, -1)
    cdef Steps steps = Steps(RowForm.kAsGiven, False, False)
    if source.metric is not None:
        steps = source.metric.steps
    cdef bint finite
    cdef Call call = Call("pdist")
    with call, nogil:
        finite = kernels.pdist(call.host, source.spec, steps, matrix)
    return finite


def cdist(a, b, Metric metric not None, out):
    cdef Table rows = as_table(a, metric), columns = as_table(b, metric)
    cdef void* values = reals(out, rows.rows * columns.rows, True)
    cdef bint finite, is_float32 = out.itemsize == 4
    cdef Call call = Call("cdist")
    doubles(b, columns.rows * rows.columns)
    with call, nogil:
        finite = kernels.cdist(
            call.host, rows, columns, metric.spec, metric.steps, values, is_float32
        )
    return finite


def plain_cdist(first, second, Metric metric not None):
    """The same for two small plain tables, with the least overhead; None for all else."""
    cdef Table rows, columns
    a = view_plain(first, &rows, MOST_PLAIN_PAIRS)
    b = view_plain(second, &columns, MOST_PLAIN_PAIRS)
    if a is None or b is None or rows.columns != columns.columns:
        return None
    if rows.rows * columns.rows > MOST_PLAIN_PAIRS:
        return None
    if not (fits(metric, rows) and fits(metric, columns)):
        return None
    cdef double* values
    out = new_table(rows.rows, columns.rows, &values)
    cdef bint finite
    if (rows.rows + 4) * columns.rows * rows.columns <= MOST_BRIEF_TERMS:
        finite = kernels.cdist(
            brief_host(), rows, columns, metric.spec, metric.steps, values, False
        )
        return out if finite else None
    cdef Call call = Call("cdist")
    with call, nogil:
        finite = kernels.cdist(call.host, rows, columns, metric.spec, metric.steps, values, False)
    return out if finite else None


def plain_rows(data, Metric metric not None):
    """A 2-D table that the metric fits, as aligned float64 in C order; None for all else."""
    cdef Table table
    rows = view_plain(data, &table, PY_SSIZE_T_MAX)
    return rows if rows is not None and fits(metric, table) else None


def plain_weights(data, int power=1):
    """A vector of moderate positive numbers, to the power 1, -1 or -2; None for all else."""
    cdef Table table
    cdef Index k
    given = view_plain(data, &table, PY_SSIZE_T_MAX)
    if given is None or table.columns:
        return None
    weights = empty(table.rows)
    cdef double* out = doubles_out(weights, -1)
    for k in range(table.rows):
        value = table.values[k]
        if not 1e-100 < value < 1e100:
            return None
        out[k] = value if power == 1 else 1 / value if power == -1 else 1 / (value * value)
    return weights


cdef bint fits(Metric metric, Table table) except -1:
    if not table.columns:
        return False
    if metric.root is not None:
        return len(metric.root) == table.columns and table.rows <= MOST_UNWHITENED
    return metric.weights is None or len(metric.weights) == table.columns


def transform(values, form, weights=None, double squared_length=1, starts=None):
    cdef RowTransform how = RowTransform(<RowForm><int>FORMS[form], NULL, squared_length, NULL)
    cdef Table table = Table(doubles(values, -1), 0, 0)
    if starts is None:
        table.rows, table.columns = values.shape
        how.weights = doubles(weights, table.columns)
        result = np.empty((table.rows, columns_in_form(how.form, table.columns)))
    else:
        table.rows, table.columns = len(starts) - 1, len(values) // len(starts)
        how.starts = indices(starts, -1)
        doubles(values, starts[table.rows])
        result = np.empty(len(values))
    cdef double* out = doubles_out(result, -1)
    cdef bint valid
    cdef Call call = Call("preparing")
    with call, nogil:
        valid = kernels.transform(call.host, table, how, out)
    return result, valid


def pack(cells, bint is_packed):
    cdef Index rows, width
    rows, width = cells.shape
    cdef void* values = address(cells, "?B", 1, rows * width, False)
    result = np.empty((rows, columns_in_form(RowForm.kBits, 8 * width if is_packed else width)))
    cdef double* out = doubles_out(result, -1)
    cdef Call call = Call("preparing")
    with call, nogil:
        kernels.pack(call.host, values, rows, width, is_packed, out)
    return result


def deviations(table):
    cdef SparseRows rows = SparseRows(NULL, NULL, NULL, table.shape[0], table.shape[1])
    if isinstance(table, np.ndarray):
        rows.values = doubles(table, rows.rows * rows.columns)
    else:
        table = view_sparse(table, &rows)
    result = np.empty((2, rows.columns))
    cdef double* out = doubles_out(result, -1)
    cdef Call call = Call("preparing")
    with call, nogil:
        kernels.deviations(call.host, rows, out, out + rows.columns)
    return result[0], result[1]


def matrix_root(matrix, bint inverts):
    """None unless the matrix is square, finite and definite enough."""
    cdef Table table
    matrix = view_plain(matrix, &table, PY_SSIZE_T_MAX)
    if matrix is None or table.rows != table.columns:
        return None
    cdef Index size = table.rows
    cdef double* out
    root = new_table(size, size, &out)
    cdef bint is_sound
    cdef Call call = Call("preparing")
    with call, nogil:
        is_sound = kernels.matrix_root(call.host, table.values, size, inverts, out)
    return root if is_sound else None


def whiten(values, origins, root):
    cdef Table table = Table(doubles(values, -1), values.shape[0], values.shape[1])
    cdef const double* shift = doubles(origins, table.columns)
    cdef const double* factors = doubles(root, table.columns * table.columns)
    result = empty(values.shape)
    cdef double* out = doubles_out(result, table.rows * table.columns)
    cdef Call call = Call("preparing")
    with call, nogil:
        kernels.whiten(call.host, table, shift, factors, out)
    return result


def convert(square, condensed, bint to_square):
    cdef Index size = len(square), pairs = size * (size - 1) // 2
    cdef int itemsize = square.itemsize
    cdef void* whole = address(square, ANY_NUMBER, itemsize, size * size, to_square)
    cdef void* half = address(condensed, ANY_NUMBER, itemsize, pairs, not to_square)
    if pairs <= MOST_BRIEF_TERMS // 10:
        move(brief_host(), whole, half, size, itemsize, to_square)
        return
    cdef Call call = Call("squareform")
    with call, nogil:
        move(call.host, whole, half, size, itemsize, to_square)


cdef int move(
    const Host& host, void* whole, void* half, Index size, int itemsize, bint to_square
) except -1 nogil:
    if to_square:
        kernels.expand(host, half, size, itemsize, whole)
    else:
        kernels.condense(host, whole, size, itemsize, half)
    return 0


def survey(square):
    cdef Matrix matrix = as_matrix(square, len(square), False)
    cdef SquareSurvey found
    cdef Call call = Call("checking")
    with call, nogil:
        found = kernels.survey(call.host, matrix)
    return found
