"""Marshalling for src_c/ordination."""

import numpy as np

from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int32_t

from fastmva._native._fastmva cimport Call, Host, Index, kernel_table
from fastmva._native.arrays cimport Table, address, doubles, doubles_out, indices, new_table
from fastmva._native.distance cimport Source, SourceSpec


cdef extern from "ordination/api.h" namespace "fastmva::ordination" nogil:
    ctypedef struct View:
        const void* values
        Index rows
        Index columns
        Index down
        Index across
        bint is_float32

    ctypedef struct Centred:
        View table
        const double* centring

    ctypedef struct SparseRows:
        const double* values
        const int32_t* column_of
        const Index* starts
        Index rows
        Index columns
        Index entries

    ctypedef struct SparseCentred:
        SparseRows table
        const double* left
        const double* right

    ctypedef struct Overlay:
        Centred source
        Centred target
        Table turn
        double shrink
        double unit
        const double* centre

    ctypedef struct Basis:
        const double* values
        Index columns, stride, first_near

    cppclass OrdinationKernels:
        void summarise(const Host&, const Centred&, double*) except +
        void cross(const Host&, const Centred&, const Centred*, double*) except +
        void centre_and_cross(
            const Host&, const View&, const View*, double*, double*, double*
        ) except +
        void times(const Host&, const Centred&, const Table&, double*, double*) except +
        void gram_times(const Host&, const Centred&, const Table&, double*) except +
        void scale_columns(const Host&, Index, Index, const double*, double*) except +
        double superimpose(const Host&, const Overlay&, double*, double*, double*) except +
        void summarise_sparse(const Host&, const SparseRows&, const double*, double*) except +
        void standardise_sparse(
            const Host&, const SparseCentred&, const double*, double*, double*, double*
        ) except +
        void sparse_gram(const Host&, const SparseCentred&, double*) except +
        void sparse_times(const Host&, const SparseCentred&, const Table&, double*) except +
        void sparse_gram_times(const Host&, const SparseCentred&, const Table&, double*) except +
        double squares_times(
            const Host&, const SourceSpec&, double, double, const Table&, double*
        ) except +
        void extend_basis(
            const Host&, const Basis&, const Table&, double*, double*, double*
        ) except +
        void eigenpairs(const Host&, const Table&, Index, double*, double*) except +
        void singular_triples(const Host&, const Table&, double*, double*, double*) except +


cdef OrdinationKernels* kernels = <OrdinationKernels*>kernel_table("ordination")


cdef Table as_table(values, Index rows) except *:
    cdef Index columns = values.shape[1]
    return Table(doubles(values, rows * columns), rows, columns)


# Floats whose rows or columns are contiguous. `rows` of -1 is not checked.
cdef View as_view(values, Index rows=-1) except *:
    cdef Py_buffer buffer
    cdef View view
    PyObject_GetBuffer(values, &buffer, PyBUF_RECORDS_RO)
    cdef Index size = buffer.itemsize
    cdef bint fits = buffer.ndim == 2 and buffer.format[0] in b"df"
    if fits:
        view = View(buffer.buf, buffer.shape[0], buffer.shape[1], 1, 1, size == 4)
        if view.rows > 1:
            view.down = buffer.strides[0] // size
        if view.columns > 1:
            view.across = buffer.strides[1] // size
        fits = min(view.down, view.across) == 1 and (rows < 0 or view.rows == rows)
    PyBuffer_Release(&buffer)
    if not fits:
        raise ValueError("An array has the wrong type or layout for its kernel.")
    return view


# `centring` has three rows, the shifts, weights and offsets, or is None.
cdef Centred as_centred(values, centring, Index rows=-1) except *:
    cdef View table = as_view(values, rows)
    return Centred(table, doubles(centring, 3 * table.columns))


# `parts` are the values, their columns, the rows' starts and the number of columns.
cdef SparseRows as_sparse(tuple parts) except *:
    values, columns, starts, width = parts
    cdef Index count = len(values)
    cdef const int32_t* column_of = <const int32_t*>address(columns, "il", 4, count, False)
    return SparseRows(
        doubles(values, count), column_of, indices(starts, -1), len(starts) - 1, width, count
    )


cdef SparseCentred as_sparse_centred(tuple parts, left, right) except *:
    cdef SparseRows table = as_sparse(parts)
    return SparseCentred(table, doubles(left, table.rows), doubles(right, table.columns))


def summarise(values, centring):
    cdef Centred centred = as_centred(values, centring)
    result = np.empty((4, centred.table.columns))
    cdef double* out = doubles_out(result, -1)
    cdef Call call = Call("centring")
    with call, nogil:
        kernels.summarise(call.host, centred, out)
    return result


def cross(values, centring, other=None, other_centring=None):
    cdef Centred left = as_centred(values, centring)
    cdef Centred right = left
    cdef const Centred* second = NULL
    if other is not None:
        right = as_centred(other, other_centring, left.table.rows)
        second = &right
    result = np.empty((left.table.columns, right.table.columns))
    cdef double* out = doubles_out(result, -1)
    cdef Call call = Call("covariances")
    with call, nogil:
        kernels.cross(call.host, left, second, out)
    return result


def centre_and_cross(values, other=None):
    """The product, and for each table (of one width) its centring and its sums of squares."""
    cdef View left = as_view(values)
    cdef View right = left
    cdef const View* second = NULL
    if other is not None:
        right = as_view(other, left.rows)
        second = &right
    if not left.rows or right.columns != left.columns:
        raise ValueError("The tables must have rows, and the same columns.")
    result = np.empty((left.columns, left.columns))
    found = np.empty((1 if other is None else 2, 4, left.columns))
    cdef double* out = doubles_out(result, -1)
    cdef double* of = doubles_out(found, -1)
    cdef Call call = Call("covariances")
    with call, nogil:
        kernels.centre_and_cross(call.host, left, second, of, of + 4 * left.columns, out)
    return result, found


def times(values, centring, vectors):
    cdef Centred centred = as_centred(values, centring)
    cdef Table factor = as_table(vectors, centred.table.columns)
    result = np.empty((centred.table.rows, factor.columns))
    extremes = np.empty((2, factor.columns))
    cdef double* out = doubles_out(result, -1)
    cdef double* ends = doubles_out(extremes, -1)
    cdef Call call = Call("scores")
    with call, nogil:
        kernels.times(call.host, centred, factor, out, ends)
    return result, extremes


def gram_times(values, centring, vectors):
    cdef Centred centred = as_centred(values, centring)
    cdef Table factor = as_table(vectors, centred.table.columns)
    result = np.empty((factor.rows, factor.columns))
    cdef double* out = doubles_out(result, -1)
    cdef Call call = Call("components")
    with call, nogil:
        kernels.gram_times(call.host, centred, factor, out)
    return result


def scale_columns(values, factors):
    cdef Index rows = len(values), columns = len(factors)
    cdef double* out = doubles_out(values, rows * columns)
    cdef const double* by = doubles(factors, columns)
    cdef Call call = Call("scores")
    with call, nogil:
        kernels.scale_columns(call.host, rows, columns, by, out)


def superimpose(
    source, source_centring, target, target_centring, turn, double shrink, double unit, centre
):
    cdef Centred moved = as_centred(source, source_centring)
    cdef Centred fixed = as_centred(target, target_centring, moved.table.rows)
    cdef Index rows = fixed.table.rows, width = fixed.table.columns
    cdef Table factor = Table(
        doubles(turn, moved.table.columns * width), moved.table.columns, width
    )
    cdef Overlay overlay = Overlay(moved, fixed, factor, shrink, unit, doubles(centre, width))
    # One block, which the allocator keeps for the next call more readily than two.
    maps, residuals = np.empty((2, rows, width)), np.empty(rows)
    cdef double* out = doubles_out(maps, -1)
    cdef double* residuals_out = doubles_out(residuals, -1)
    cdef double squares
    cdef Call call = Call("Procrustes fit")
    with call, nogil:
        squares = kernels.superimpose(call.host, overlay, out, out + rows * width, residuals_out)
    if centre is not None:
        maps[1] = target
    return maps[0], maps[1], residuals, squares


def summarise_sparse(parts, centres):
    cdef SparseRows table = as_sparse(parts)
    cdef const double* about = doubles(centres, table.columns)
    result = np.empty((table.columns, 5))
    cdef double* out = doubles_out(result, -1)
    cdef Call call = Call("centring")
    with call, nogil:
        kernels.summarise_sparse(call.host, table, about, out)
    return result.T


def standardise_sparse(parts, left, right, row_totals):
    cdef SparseCentred counts = as_sparse_centred(parts, left, right)
    cdef const double* totals = doubles(row_totals, counts.table.rows)
    results = np.empty(counts.table.entries), np.empty(len(left)), np.empty(len(right))
    cdef double* values = doubles_out(results[0], -1)
    cdef double* by_row = doubles_out(results[1], counts.table.rows)
    cdef double* by_column = doubles_out(results[2], counts.table.columns)
    cdef Call call = Call("residuals")
    with call, nogil:
        kernels.standardise_sparse(call.host, counts, totals, values, by_row, by_column)
    return results


def sparse_gram(parts, left, right):
    cdef SparseCentred centred = as_sparse_centred(parts, left, right)
    result = np.empty((centred.table.columns, centred.table.columns))
    cdef double* out = doubles_out(result, -1)
    cdef Call call = Call("covariances")
    with call, nogil:
        kernels.sparse_gram(call.host, centred, out)
    return result


def sparse_times(parts, left, right, vectors):
    cdef SparseCentred centred = as_sparse_centred(parts, left, right)
    cdef Table factor = as_table(vectors, centred.table.columns)
    result = np.empty((centred.table.rows, factor.columns))
    cdef double* out = doubles_out(result, -1)
    cdef Call call = Call("scores")
    with call, nogil:
        kernels.sparse_times(call.host, centred, factor, out)
    return result


def sparse_gram_times(parts, left, right, vectors):
    cdef SparseCentred centred = as_sparse_centred(parts, left, right)
    cdef Table factor = as_table(vectors, centred.table.columns)
    result = np.empty((factor.rows, factor.columns))
    cdef double* out = doubles_out(result, -1)
    cdef Call call = Call("components")
    with call, nogil:
        kernels.sparse_gram_times(call.host, centred, factor, out)
    return result


def squares_times(Source source not None, double weight, double constant, vectors):
    cdef Table factor = as_table(vectors, source.size)
    result = np.empty((factor.rows, factor.columns))
    cdef double* out = doubles_out(result, -1)
    cdef double largest
    cdef Call call = Call("classical scaling")
    with call, nogil:
        largest = kernels.squares_times(call.host, source.spec, weight, constant, factor, out)
    return result, largest


def extend_basis(storage, Index columns, Index first_near, product):
    cdef Table given = as_table(product, len(product)), room = as_table(storage, len(storage))
    cdef bint is_padded = room.rows % 8 == 0 and columns + 8 <= room.columns
    if not (is_padded and given.rows <= room.rows and 0 <= first_near <= columns):
        raise ValueError("The basis does not fit its array.")
    cdef Basis basis = Basis(room.values, columns, room.columns, first_near)
    cdef double* out[3]
    block = new_table(given.rows, given.columns, &out[0])
    overlaps = new_table(columns - first_near, given.columns, &out[1])
    coupling = new_table(given.columns, given.columns, &out[2])
    cdef Call call = Call("eigenvectors")
    with call, nogil:
        kernels.extend_basis(call.host, basis, given, out[0], out[1], out[2])
    return block, overlaps, coupling


def eigenpairs(matrix, Index k):
    cdef Index size = len(matrix)
    cdef Table square = Table(doubles(matrix, size * size), size, size)
    if not 0 <= k <= size:
        raise ValueError("k must be at most the order of the matrix.")
    values, vectors = np.empty(k), np.empty((size, k))
    cdef double* values_out = doubles_out(values, -1)
    cdef double* vectors_out = doubles_out(vectors, -1)
    cdef Call call = Call("eigenvectors")
    with call, nogil:
        kernels.eigenpairs(call.host, square, k, values_out, vectors_out)
    return values, vectors


def singular_triples(matrix):
    cdef Index size = len(matrix)
    if not size:
        raise ValueError("The matrix is empty.")
    cdef Table square = Table(doubles(matrix, size * size), size, size)
    left, values, right = np.empty((size, size)), np.empty(size), np.empty((size, size))
    cdef double* left_out = doubles_out(left, -1)
    cdef double* values_out = doubles_out(values, -1)
    cdef double* right_out = doubles_out(right, -1)
    cdef Call call = Call("rotation")
    with call, nogil:
        kernels.singular_triples(call.host, square, left_out, values_out, right_out)
    return left.T, values, right
