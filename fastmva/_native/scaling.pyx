"""Marshalling for src_c/ordination/scaling."""

from libcpp cimport bool as boolean

from fastmva._native._fastmva cimport Call, Host, Index, kernel_table
from fastmva._native.arrays cimport doubles, doubles_out, indices_out


cdef extern from "ordination/scaling/api.h" namespace "fastmva::scaling" nogil:
    const Index kMostScaledItems

    cdef enum class Regression:
        kNone, kPrimaryTies, kSecondaryTies

    ctypedef struct ScalingProblem:
        Index items, axes
        const double* dissimilarities
        const double* weights
        Regression regression

    ctypedef struct StoppingRule:
        Index max_iterations
        double tolerance

    ctypedef struct Squares:
        double residuals, distances

    ctypedef struct Starts:
        Index count
        double* maps
        double* stresses
        Index* iterations
        Index* stops

    ctypedef struct BestStart:
        Index start
        Squares squares
        double squared_dissimilarities

    ctypedef struct NewItems:
        Index count
        const double* lower
        const double* upper
        const double* weights
        double squared_stress

    cppclass ScalingKernels:
        Index isotonic(
            const Host&, const double*, const double*, Index, boolean, double*, double*, Index*
        ) except +
        BestStart fit_maps(
            const Host&, const ScalingProblem&, const StoppingRule&, const Starts&, double*
        ) except +
        Index disparities(
            const Host&, const ScalingProblem&, const double*, Index*, double*
        ) except +
        void place(const Host&, const double*, Index, Index, const NewItems&, double*) except +
        void fill_by_detours(const Host&, double*, Index) except +

cdef ScalingKernels* kernels = <ScalingKernels*>kernel_table("scaling")

MOST_ITEMS = kMostScaledItems
STOPS = ("converged", "perfect fit", "iteration limit")


cdef ScalingProblem as_problem(dissimilarities, weights, ties, Index axes, Index items) except *:
    cdef Index pairs = items * (items - 1) // 2
    cdef Regression regression = (
        Regression.kNone if ties is None
        else Regression.kPrimaryTies if ties == "primary"
        else Regression.kSecondaryTies
    )
    return ScalingProblem(
        items, axes, doubles(dissimilarities, pairs), doubles(weights, pairs), regression
    )


def isotonic(y, weights, bint increasing, fitted, block_weights, block_starts):
    cdef Index count = len(y), blocks
    cdef const double* values = doubles(y, count)
    cdef const double* given = doubles(weights, count)
    cdef double* levels = doubles_out(fitted, count)
    cdef double* totals = doubles_out(block_weights, count)
    cdef Index* starts = indices_out(block_starts, count + 1)
    cdef Call call = Call("isotonic_regression")
    with call, nogil:
        blocks = kernels.isotonic(
            call.host, values, given, count, increasing, levels, totals, starts
        )
    return blocks


def fit_maps(
    dissimilarities, weights, ties, Index max_iter, double tol,
    maps, stresses, iterations, stops, item_residuals,
):
    cdef Index count, axes, items
    count, axes, items = maps.shape
    cdef ScalingProblem problem = as_problem(dissimilarities, weights, ties, axes, items)
    cdef StoppingRule rule = StoppingRule(max_iter, tol)
    cdef Starts starts = Starts(
        count,
        doubles_out(maps, count * axes * items),
        doubles_out(stresses, count),
        indices_out(iterations, count),
        indices_out(stops, count),
    )
    cdef double* shares = doubles_out(item_residuals, items)
    cdef BestStart best
    cdef Call call = Call("metric_mds" if ties is None else "nonmetric_mds")
    with call, nogil:
        best = kernels.fit_maps(call.host, problem, rule, starts, shares)
    return best.start, best.squares.residuals, best.squares.distances, best.squared_dissimilarities


def disparities(dissimilarities, weights, ties, map, positions, out):
    cdef Index axes, items, count
    axes, items = map.shape
    cdef ScalingProblem problem = as_problem(dissimilarities, weights, ties, axes, items)
    cdef const double* coordinates = doubles(map, axes * items)
    cdef Index* order = indices_out(positions, len(dissimilarities))
    cdef double* fitted = doubles_out(out, len(dissimilarities))
    cdef Call call = Call("shepard")
    with call, nogil:
        count = kernels.disparities(call.host, problem, coordinates, order, fitted)
    return count


def place(map, lower, upper, weights, double squared_stress, out):
    cdef Index axes, items, count = len(lower)
    axes, items = map.shape
    cdef const double* coordinates = doubles(map, axes * items)
    cdef Index cells = count * items
    cdef NewItems rows = NewItems(
        count, doubles(lower, cells), doubles(upper, cells), doubles(weights, cells), squared_stress
    )
    cdef double* points = doubles_out(out, count * axes)
    cdef Call call = Call("transform")
    with call, nogil:
        kernels.place(call.host, coordinates, items, axes, rows, points)


def fill_by_detours(dissimilarities, Index items):
    cdef double* values = doubles_out(dissimilarities, items * (items - 1) // 2)
    cdef Call call = Call("filling gaps")
    with call, nogil:
        kernels.fill_by_detours(call.host, values, items)
