"""Marshalling for src_c/validation."""

from fastmva._native._fastmva cimport Call, Host, Index, kernel_table
from fastmva._native.arrays cimport doubles_out, indices, indices_out
from fastmva._native.distance cimport Source, SourceSpec


cdef extern from "validation/api.h" namespace "fastmva::validation" nogil:
    ctypedef struct Partitions:
        const Index* labels
        Index count

    cppclass ValidationKernels:
        void silhouettes(
            const Host&, const SourceSpec&, Partitions, double, double*, Index*
        ) except +
        void sums_within(const Host&, const SourceSpec&, const Index*, double, double*) except +


cdef ValidationKernels* kernels = <ValidationKernels*>kernel_table("validation")


def silhouettes(Source source not None, labels, double spare_bytes, widths, neighbors):
    cdef Index count = len(labels) * source.size
    cdef Partitions partitions = Partitions(indices(labels, count), len(labels))
    cdef double* to_widths = doubles_out(widths, count)
    cdef Index* to_neighbors = indices_out(neighbors, count)
    cdef Call call = Call("silhouette")
    with call, nogil:
        kernels.silhouettes(
            call.host, source.spec, partitions, spare_bytes, to_widths, to_neighbors
        )


def sums_within(Source source not None, labels, double spare_bytes, sums):
    cdef const Index* codes = indices(labels, source.size)
    cdef double* to_sums = doubles_out(sums, source.size)
    cdef Call call = Call("medoids")
    with call, nogil:
        kernels.sums_within(call.host, source.spec, codes, spare_bytes, to_sums)
