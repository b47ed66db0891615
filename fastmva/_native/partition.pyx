"""Marshalling for k-means and k-medoids in src_c/partition."""

from libcpp cimport bool as boolean

from fastmva._native._fastmva cimport Call, Host, Index, kernel_table
from fastmva._native.arrays cimport doubles, doubles_out, indices, indices_out, reals
from fastmva._native.distance cimport Source, SourceSpec


cdef extern from "partition/api.h" namespace "fastmva::partitioning" nogil:
    ctypedef struct Rows:
        const void* values
        Index count, columns
        boolean is_float32

    ctypedef struct Starts:
        const Index* seeds
        Index count

    ctypedef struct KMeansSpec:
        Rows rows
        const double* scales
        const double* weights
        Index k, max_iter
        const char* algorithm
        Rows centres
        const Index* labels
        boolean spreads_seeds

    ctypedef struct KMeansArrays:
        Index* labels
        double* centres
        double* within_clusters
        double* within_columns
        double* between_columns
        double* start_losses

    ctypedef struct KMeansOutcome:
        Index distinct_rows, iterations
        boolean converged
        double magnification

    ctypedef struct KMedoidsArrays:
        Index* labels
        Index* medoids
        double* distances
        double* start_losses

    cppclass PartitionKernels:
        KMeansOutcome kmeans(
            const Host&, const KMeansSpec&, const Starts&, const KMeansArrays&
        ) except +
        void nearest_centres(const Host&, const Rows&, const Rows&, const double*, Index*) except +
        Index kmedoids(
            const Host&, const SourceSpec&, Index, const Index*, const Starts&,
            const KMedoidsArrays&
        ) except +
        double kmedoids_bytes(Index, Index)

cdef PartitionKernels* kernels = <PartitionKernels*>kernel_table("partition")


cdef Rows as_rows(values, Index columns) except *:
    cdef Index count = len(values)
    return Rows(reals(values, count * columns, False), count, columns, values.itemsize == 4)


def kmeans(
    values, scales, weights, Index k, str algorithm, Index max_iter, centres, labels,
    bint spreads_seeds, seeds, out
):
    cdef Rows rows = as_rows(values, values.shape[1])
    cdef Rows given = Rows(NULL, 0, rows.columns, False)
    if centres is not None:
        given = as_rows(centres[:k], rows.columns)
    cdef bytes name = algorithm.encode()
    cdef KMeansSpec spec = KMeansSpec(
        rows, doubles(scales, rows.columns), doubles(weights, rows.count), k, max_iter, name,
        given, indices(labels, rows.count), spreads_seeds
    )
    cdef Starts starts = Starts(indices(seeds, -1), len(seeds))
    found, means, within_clusters, within_columns, between_columns, start_losses = out
    cdef KMeansArrays arrays = KMeansArrays(
        indices_out(found, rows.count),
        doubles_out(means, k * rows.columns),
        doubles_out(within_clusters, k),
        doubles_out(within_columns, rows.columns),
        doubles_out(between_columns, rows.columns),
        doubles_out(start_losses, starts.count),
    )
    cdef KMeansOutcome outcome
    cdef Call call = Call("kmeans")
    with call, nogil:
        outcome = kernels.kmeans(call.host, spec, starts, arrays)
    return outcome


def nearest_centres(values, centres, scales, labels):
    cdef Rows rows = as_rows(values, values.shape[1]), targets = as_rows(centres, rows.columns)
    cdef const double* divisors = doubles(scales, rows.columns)
    cdef Index* out = indices_out(labels, rows.count)
    cdef Call call = Call("predict")
    if rows.count and targets.count:
        with call, nogil:
            kernels.nearest_centres(call.host, rows, targets, divisors, out)


def kmedoids(Source source not None, given, seeds, labels, medoids, distances, start_losses):
    cdef Index distinct, k = len(medoids)
    cdef const Index* first = indices(given, k)
    cdef Starts starts = Starts(indices(seeds, -1), len(seeds))
    cdef KMedoidsArrays arrays = KMedoidsArrays(
        indices_out(labels, source.size),
        indices_out(medoids, k),
        doubles_out(distances, source.size),
        doubles_out(start_losses, starts.count),
    )
    cdef Call call = Call("kmedoids")
    with call, nogil:
        distinct = kernels.kmedoids(call.host, source.spec, k, first, starts, arrays)
    return distinct


def kmedoids_bytes(Index size, Index k):
    return kernels.kmedoids_bytes(size, k)
