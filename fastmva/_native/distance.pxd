from libcpp cimport bool as boolean

from fastmva._native._fastmva cimport Host, Index
from fastmva._native.arrays cimport Table


cdef extern from "distance/api.h" namespace "fastmva" nogil:
    ctypedef struct Matrix:
        void* values
        Index size
        boolean is_square, is_float32

    ctypedef struct SparseRows:
        const double* values
        const Index* starts
        const Index* places
        Index rows, columns

    ctypedef struct MetricSpec:
        const char* name
        double p
        const double* weights
        boolean in_order
        const SparseRows* sparse
        const double* root

    ctypedef struct SourceSpec:
        Matrix matrix
        Table table
        MetricSpec metric
        boolean is_on_disk

    ctypedef struct SquareSurvey:
        double smallest, largest_above, largest_below, asymmetry
        Index missing_above, missing_below, missing_both

    enum class RowForm:
        kAsGiven, kFinite, kUnit, kCentred, kShares, kRootShares, kEntropy, kBits

    Index columns_in_form(RowForm, Index)

    ctypedef struct Steps:
        RowForm form
        boolean to_cosine, from_one

    ctypedef struct RowTransform:
        RowForm form
        const double* weights
        double squared_length
        const Index* starts

    cppclass DistanceKernels:
        boolean pdist(const Host&, const SourceSpec&, Steps, const Matrix&) except +
        boolean cdist(
            const Host&, const Table&, const Table&, const MetricSpec&, Steps, void*, boolean
        ) except +
        boolean transform(const Host&, const Table&, const RowTransform&, double*) except +
        void pack(const Host&, const void*, Index, Index, boolean, double*) except +
        void deviations(const Host&, const SparseRows&, double*, double*) except +
        boolean matrix_root(const Host&, const double*, Index, boolean, double*) except +
        void whiten(const Host&, const Table&, const double*, const double*, double*) except +
        void condense(const Host&, const void*, Index, int, void*) except +
        void expand(const Host&, const void*, Index, int, void*) except +
        SquareSurvey survey(const Host&, const Matrix&) except +


cdef class Metric:
    cdef MetricSpec spec
    cdef readonly str name
    cdef bytes encoded_name
    cdef Steps steps
    cdef SparseRows sparse
    cdef readonly object weights, root, sparse_rows
    cdef object sparse_arrays


cdef class Source:
    cdef SourceSpec spec
    cdef readonly Index size
    cdef readonly object values
    cdef readonly Metric metric
