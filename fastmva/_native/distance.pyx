"""Marshalling for src_c/distance."""

from fastmva._native._fastmva cimport Call, kernel_table
from fastmva._native.arrays cimport address, doubles, reals

cdef DistanceKernels* kernels = <DistanceKernels*>kernel_table("distance")
cdef const char* ANY_NUMBER = "?bBhHiIlLqQefdZ"


cdef class Metric:
    """A metric's kernel, by name, and its parameters."""

    def __cinit__(self, str name, double p=0, weights=None):
        self.name, self.encoded_name, self.weights = name, name.encode(), weights
        self.spec = MetricSpec(self.encoded_name, p, doubles(weights, -1), False)


cdef class Source:
    """Dissimilarities among `size` items: a square or condensed matrix, or rows with a metric."""

    def __cinit__(self, values, Index size, Metric metric=None):
        self.values, self.size, self.metric = values, size, metric
        if metric is None:
            self.spec.matrix = as_matrix(values, size, False)
        else:
            self.spec.table, self.spec.metric = as_table(values, metric), metric.spec
            self.size = self.spec.table.rows


cdef Matrix as_matrix(values, Index size, bint writable) except *:
    cdef bint is_square = values.ndim == 2
    cdef Index count = size * size if is_square else size * (size - 1) // 2
    return Matrix(reals(values, count, writable), size, is_square, values.itemsize == 4)


cdef Table as_table(values, Metric metric) except *:
    cdef Index rows, columns
    rows, columns = values.shape
    doubles(metric.weights, columns)
    return Table(doubles(values, rows * columns), rows, columns)


def pdist(Source source not None, out):
    cdef Matrix condensed = as_matrix(out, source.size, True)
    cdef bint finite
    cdef Call call = Call("pdist")
    with call, nogil:
        finite = kernels.pdist(call.host, source.spec, condensed)
    return finite


def cdist(a, b, Metric metric not None, out):
    cdef Table rows = as_table(a, metric), columns = as_table(b, metric)
    cdef void* values = reals(out, rows.rows * columns.rows, True)
    cdef bint finite, is_float32 = out.itemsize == 4
    cdef Call call = Call("cdist")
    doubles(b, columns.rows * rows.columns)
    with call, nogil:
        finite = kernels.cdist(call.host, rows, columns, metric.spec, values, is_float32)
    return finite


def convert(square, condensed, bint to_square):
    cdef Index size = len(square), pairs = size * (size - 1) // 2
    cdef int itemsize = square.itemsize
    cdef void* whole = address(square, ANY_NUMBER, itemsize, size * size, to_square)
    cdef void* half = address(condensed, ANY_NUMBER, itemsize, pairs, not to_square)
    cdef Call call = Call("squareform")
    with call, nogil:
        if to_square:
            kernels.expand(call.host, half, size, itemsize, whole)
        else:
            kernels.condense(call.host, whole, size, itemsize, half)


def survey(square):
    cdef Matrix matrix = as_matrix(square, len(square), False)
    cdef SquareSurvey found
    cdef Call call = Call("checking")
    with call, nogil:
        found = kernels.survey(call.host, matrix)
    return found
