"""Marshalling for the agglomeration kernels of src_c/hierarchy."""

from libcpp cimport bool as boolean

from fastmva._native._fastmva cimport Call, Host, Index, kernel_table
from fastmva._native.arrays cimport doubles_out, indices_out
from fastmva._native.distance cimport Source, SourceSpec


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


def mst(Source source not None, edges, lengths):
    cdef Index* ends = indices_out(edges, 2 * (source.size - 1))
    cdef double* heights = doubles_out(lengths, source.size - 1)
    cdef Call call = Call("mst")
    with call, nogil:
        kernels.mst(call.host, source.spec, ends, heights)
