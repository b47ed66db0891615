"""Marshalling for src_c/partition/mixtures."""

from libc.string cimport memcpy
from libcpp cimport bool as boolean
from libcpp.vector cimport vector

from fastmva._native._fastmva cimport Call, Host, Index, kernel_table
from fastmva._native.arrays cimport Table, doubles, doubles_out, indices, indices_out


cdef extern from "partition/mixtures/api.h" namespace "fastmva::mixtures" nogil:
    ctypedef struct WeightedTable:
        Table table
        const double* weights

    ctypedef struct MixtureTrial:
        Index candidate, k
        char model[3]
        double penalty
        const Index* labels

    ctypedef struct MixtureSearch:
        WeightedTable data, sample
        const double* origin
        const double* resolutions
        const MixtureTrial* trials
        Index trial_count, candidate_count
        double tolerance, ridge
        Index max_iterations
        boolean classify, by_icl

    ctypedef struct MixtureReport:
        double loglik, classification_loglik
        Index iterations
        int status

    ctypedef struct MixtureArrays:
        double* proportions
        double* means
        double* covariances

    ctypedef struct MixturePredictions:
        Index* labels
        double* probabilities
        double* log_densities

    cppclass MixturesKernels:
        Index search(
            const Host&, const MixtureSearch&, MixtureReport*, const MixtureArrays&
        ) except +
        boolean predict(
            const Host&, const Table&, Index, const MixtureArrays&, boolean,
            const MixturePredictions&,
        ) except +


cdef MixturesKernels* kernels = <MixturesKernels*>kernel_table("mixtures")


cdef WeightedTable as_weighted(values, weights, Index d) except *:
    cdef Index n = len(values)
    return WeightedTable(Table(doubles(values, n * d), n, d), doubles(weights, n))


cdef MixtureArrays as_arrays(parameters, Index d) except *:
    proportions, means, covariances = parameters
    cdef Index k = len(proportions)
    return MixtureArrays(
        <double*>doubles(proportions, k),
        <double*>doubles(means, k * d),
        <double*>doubles(covariances, k * d * d),
    )


def search(
    data,
    sample,
    origin,
    resolutions,
    candidates,
    best,
    *,
    double tolerance,
    double ridge,
    Index max_iterations,
    bint classify,
    bint by_icl,
):
    cdef Index d = len(origin), winner
    cdef MixtureArrays arrays = as_arrays(best, d)
    cdef vector[MixtureTrial] trials
    cdef MixtureTrial trial
    cdef bytes traits
    for trial.candidate, (model, k, penalty, starts) in enumerate(candidates):
        traits, trial.k, trial.penalty = model.encode(), k, penalty
        if len(traits) != 3 or not 1 <= k <= len(best[0]):
            raise ValueError("A candidate has the wrong model or size for its kernel.")
        memcpy(trial.model, <const char*>traits, 3)
        for labels in starts:
            trial.labels = indices(labels, len(sample[0]))
            trials.push_back(trial)
    cdef vector[MixtureReport] reports = vector[MixtureReport](len(candidates))
    cdef MixtureSearch options = MixtureSearch(
        as_weighted(data[0], data[1], d),
        as_weighted(sample[0], sample[1], d),
        doubles(origin, d),
        doubles(resolutions, d),
        trials.data(),
        trials.size(),
        reports.size(),
        tolerance,
        ridge,
        max_iterations,
        classify,
        by_icl,
    )
    cdef Call call = Call("mixture")
    with call, nogil:
        winner = kernels.search(call.host, options, reports.data(), arrays)
    return winner, reports


def predict(values, parameters, bint diagonal, labels, probabilities, log_densities):
    cdef Index d = values.shape[1], k = len(parameters[0])
    cdef Table table = as_weighted(values, None, d).table
    cdef MixtureArrays arrays = as_arrays(parameters, d)
    cdef MixturePredictions out = MixturePredictions(
        indices_out(labels, table.rows),
        doubles_out(probabilities, table.rows * k),
        doubles_out(log_densities, table.rows),
    )
    cdef bint exists
    cdef Call call = Call("mixture")
    with call, nogil:
        exists = k > 0 and kernels.predict(call.host, table, k, arrays, diagonal, out)
    return exists
