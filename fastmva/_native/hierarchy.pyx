"""Marshalling for the agglomeration kernels of src_c/hierarchy."""

import numpy as np

from libc.math cimport INFINITY, sqrt
from libcpp cimport bool as boolean

from fastmva._native._fastmva cimport Call, Host, Index, brief_host, kernel_table
from fastmva._native.arrays cimport Table, doubles_out, indices_out, new_table, view_plain
from fastmva._native.distance cimport Matrix, MetricSpec, Source, SourceSpec


cdef extern from "hierarchy/api.h" namespace "fastmva" nogil:
    ctypedef struct LinkageOptions:
        const char* method
        double beta, up_to
        boolean plain_chain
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
# Up to here every entry is computed and checked, which finds any cell that is not finite.
cdef Index MOST_PLAIN_ITEMS = 400
cdef Index MOST_CONVERTED = 80_000
cdef Index MOST_BRIEF_TERMS = 100_000


def linkage(
    Source source not None,
    bytes method,
    double beta,
    double up_to,
    bint plain_chain,
    double budget,
    double free_memory,
    z,
):
    cdef LinkageOptions options = LinkageOptions(
        method, beta, up_to, plain_chain, budget, free_memory
    )
    cdef double* rows = doubles_out(z, 4 * (source.size - 1))
    cdef LinkageOutcome outcome
    cdef Call call = Call("linkage")
    with call, nogil:
        outcome = kernels.linkage(call.host, source.spec, options, rows)
    return outcome.merges, outcome.bytes_needed


def plain_linkage(data, bytes method):
    """The same for small plain input, with the least overhead; None for all else, faults too."""
    cdef Table table
    cdef SourceSpec spec
    values = view_plain(data, &table, MOST_CONVERTED)
    cdef Index size = 0 if values is None else describe(table, &spec)
    if not 2 <= size <= MOST_PLAIN_ITEMS:
        return None
    cdef LinkageOptions options = LinkageOptions(method, 0, INFINITY, False, INFINITY, INFINITY)
    cdef double* rows
    z = new_table(size - 1, 4, &rows)
    cdef Call call
    try:
        if is_brief(size, table):
            kernels.linkage(brief_host(), spec, options, rows)
        else:
            call = Call("linkage")
            with call, nogil:
                kernels.linkage(call.host, spec, options, rows)
    except ArithmeticError:
        return None
    return z


cdef bint is_brief(Index size, Table table) noexcept:
    return size * size * (table.columns + 8) <= MOST_BRIEF_TERMS


# The number of items, or 0. A square table is left out, for it may be a matrix.
cdef Index describe(Table table, SourceSpec* spec) noexcept:
    spec.metric, spec.is_on_disk = MetricSpec("euclidean", 0, NULL, False, NULL, NULL), False
    if table.columns:
        spec.matrix, spec.table = Matrix(NULL, 0, False, False), table
        return table.rows if table.rows != table.columns else 0
    cdef Index size = <Index>sqrt(2.0 * table.rows) + 1
    spec.matrix, spec.table = Matrix(<void*>table.values, size, False, False), Table(NULL, 0, 0)
    return size if size * (size - 1) // 2 == table.rows else 0


def mst(Source source not None, edges, lengths):
    cdef Index* ends = indices_out(edges, 2 * (source.size - 1))
    cdef double* heights = doubles_out(lengths, source.size - 1)
    cdef Call call = Call("mst")
    with call, nogil:
        kernels.mst(call.host, source.spec, ends, heights)


def plain_mst(data):
    """The edges and lengths for input that is plain and takes a moment; None for all else."""
    cdef Table table
    cdef SourceSpec spec
    values = view_plain(data, &table, MOST_CONVERTED)
    cdef Index size = 0 if values is None else describe(table, &spec)
    if size < 2 or size > MOST_PLAIN_ITEMS or not is_brief(size, table):
        return None
    edges, lengths = np.empty((size - 1, 2), np.int64), np.empty(size - 1)
    try:
        kernels.mst(brief_host(), spec, indices_out(edges, -1), doubles_out(lengths, -1))
    except ArithmeticError:
        return None
    return edges, lengths
