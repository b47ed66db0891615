from libcpp cimport bool as boolean

from fastmva._native._fastmva cimport Host, Index


cdef extern from "distance/api.h" namespace "fastmva" nogil:
    ctypedef struct Table:
        const double* values
        Index rows, columns

    ctypedef struct Matrix:
        void* values
        Index size
        boolean is_square, is_float32

    ctypedef struct MetricSpec:
        const char* name
        double p
        const double* weights
        boolean in_order

    ctypedef struct SourceSpec:
        Matrix matrix
        Table table
        MetricSpec metric

    ctypedef struct SquareSurvey:
        double smallest, largest_above, largest_below, asymmetry
        Index missing_above, missing_below, missing_both

    cppclass DistanceKernels:
        boolean pdist(const Host&, const SourceSpec&, const Matrix&) except +
        boolean cdist(
            const Host&, const Table&, const Table&, const MetricSpec&, void*, boolean
        ) except +
        void condense(const Host&, const void*, Index, int, void*) except +
        void expand(const Host&, const void*, Index, int, void*) except +
        SquareSurvey survey(const Host&, const Matrix&) except +


cdef class Metric:
    cdef MetricSpec spec
    cdef readonly str name
    cdef bytes encoded_name
    cdef object weights


cdef class Source:
    cdef SourceSpec spec
    cdef readonly Index size
    cdef readonly object values
    cdef readonly Metric metric
