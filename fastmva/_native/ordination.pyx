"""Marshalling for src_c/ordination."""

import numpy as np

from fastmva._native._fastmva cimport Call, Host, Index, kernel_table
from fastmva._native.arrays cimport doubles, doubles_out
from fastmva._native.distance cimport Source, SourceSpec, Table


cdef extern from "ordination/api.h" namespace "fastmva::ordination" nogil:
    ctypedef struct Centred:
        Table table
        const double* shift
        const double* weight
        const double* offset

    cppclass OrdinationKernels:
        void summarise(const Host&, const Centred&, double*) except +
        void gram(const Host&, const Centred&, double*) except +
        void times(const Host&, const Centred&, const Table&, double*) except +
        void gram_times(const Host&, const Centred&, const Table&, double*) except +
        double squares_times(
            const Host&, const SourceSpec&, double, double, const Table&, double*
        ) except +


cdef OrdinationKernels* kernels = <OrdinationKernels*>kernel_table("ordination")


cdef Table as_table(values, Index rows) except *:
    cdef Index columns = values.shape[1]
    return Table(doubles(values, rows * columns), rows, columns)


# `centring` has three rows: the shifts, weights and offsets.
cdef Centred as_centred(values, centring) except *:
    cdef Table table = as_table(values, len(values))
    cdef const double* rows = doubles(centring, 3 * table.columns)
    return Centred(table, rows, rows + table.columns, rows + 2 * table.columns)


def summarise(values, centring):
    cdef Centred centred = as_centred(values, centring)
    result = np.empty((4, centred.table.columns))
    cdef double* out = doubles_out(result, -1)
    cdef Call call = Call("centring")
    with call, nogil:
        kernels.summarise(call.host, centred, out)
    return result


def gram(values, centring):
    cdef Centred centred = as_centred(values, centring)
    result = np.empty((centred.table.columns, centred.table.columns))
    cdef double* out = doubles_out(result, -1)
    cdef Call call = Call("covariances")
    with call, nogil:
        kernels.gram(call.host, centred, out)
    return result


def times(values, centring, vectors):
    cdef Centred centred = as_centred(values, centring)
    cdef Table factor = as_table(vectors, centred.table.columns)
    result = np.empty((centred.table.rows, factor.columns))
    cdef double* out = doubles_out(result, -1)
    cdef Call call = Call("scores")
    with call, nogil:
        kernels.times(call.host, centred, factor, out)
    return result


def gram_times(values, centring, vectors):
    cdef Centred centred = as_centred(values, centring)
    cdef Table factor = as_table(vectors, centred.table.columns)
    result = np.empty((factor.rows, factor.columns))
    cdef double* out = doubles_out(result, -1)
    cdef Call call = Call("components")
    with call, nogil:
        kernels.gram_times(call.host, centred, factor, out)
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


def has_weights(Source source not None):
    return source.spec.metric.weights != NULL
