"""Marshalling for the agglomeration kernels of src_c/hierarchy."""

import numpy as np

from cpython.buffer cimport (
    PyBUF_STRIDES,
    PyBuffer_IsContiguous,
    PyBuffer_Release,
    PyObject_GetBuffer,
)
from libc.math cimport INFINITY, sqrt
from libcpp cimport bool as boolean

from fastmva._native._fastmva cimport Call, Host, Index, kernel_table
from fastmva._native.arrays cimport doubles_out, indices_out
from fastmva._native.distance cimport Matrix, MetricSpec, Source, SourceSpec, Table


cdef extern from "hierarchy/api.h" namespace "fastmva" nogil:
    ctypedef struct LinkageOptions:
        const char* method
        double beta, up_to
        boolean plain_chain, is_on_disk
        double budget, free_memory

    ctypedef struct LinkageOutcome:
        Index merges
        double bytes_needed

    cppclass HierarchyKernels:
        LinkageOutcome linkage(
            const Host&, const SourceSpec&, const LinkageOptions&, double*
        ) except +
        void mst(const Host&, const SourceSpec&, Index*, double*) except +


cdef HierarchyKernels* kernels = <HierarchyKernels*>kernel_table("hierarchy")
cdef object empty = np.empty, FLOAT64 = np.dtype(np.float64)
# Up to here every entry is computed and checked, which finds any cell that is not finite.
cdef Index MOST_PLAIN_ITEMS = 400


def linkage(
    Source source not None,
    bytes method,
    double beta,
    double up_to,
    bint plain_chain,
    bint is_on_disk,
    double budget,
    double free_memory,
    z,
):
    cdef LinkageOptions options = LinkageOptions(
        method, beta, up_to, plain_chain, is_on_disk, budget, free_memory
    )
    cdef double* rows = doubles_out(z, 4 * (source.size - 1))
    cdef LinkageOutcome outcome
    cdef Call call = Call("linkage")
    with call, nogil:
        outcome = kernels.linkage(call.host, source.spec, options, rows)
    return outcome.merges, outcome.bytes_needed


def plain_linkage(data, bytes method):
    """The same for a small plain array, with the least overhead; None for all else, faults too."""
    cdef SourceSpec spec
    cdef Index size = plain_source(data, &spec)
    if not 2 <= size <= MOST_PLAIN_ITEMS:
        return None
    cdef LinkageOptions options = LinkageOptions(
        method, 0, INFINITY, False, False, INFINITY, INFINITY
    )
    z = empty((size - 1, 4))
    cdef double* rows = doubles_out(z, -1)
    cdef Call call = Call("linkage")
    try:
        with call, nogil:
            kernels.linkage(call.host, spec, options, rows)
    except ArithmeticError:
        return None
    return z


# The number of items, or 0. A square table is left out, for it may be a matrix.
cdef Index plain_source(data, SourceSpec* spec) except -1:
    cdef Py_buffer view
    if data.dtype is not FLOAT64:
        return 0
    PyObject_GetBuffer(data, &view, PyBUF_STRIDES)
    cdef Index size = 0, count = view.len // 8
    if count and <size_t>view.buf % 8 == 0 and PyBuffer_IsContiguous(&view, b"C"):
        if view.ndim == 1:
            size = <Index>sqrt(2.0 * count) + 1
            size *= size * (size - 1) // 2 == count
            spec.matrix = Matrix(view.buf, size, False, False)
            spec.table = Table(NULL, 0, 0)
        elif view.ndim == 2 and view.shape[0] != view.shape[1]:
            size = view.shape[0]
            spec.matrix = Matrix(NULL, 0, False, False)
            spec.table = Table(<double*>view.buf, size, view.shape[1])
    PyBuffer_Release(&view)
    spec.metric = MetricSpec("euclidean", 0, NULL, False, NULL, NULL)
    return size


def mst(Source source not None, edges, lengths):
    cdef Index* ends = indices_out(edges, 2 * (source.size - 1))
    cdef double* heights = doubles_out(lengths, source.size - 1)
    cdef Call call = Call("mst")
    with call, nogil:
        kernels.mst(call.host, source.spec, ends, heights)
