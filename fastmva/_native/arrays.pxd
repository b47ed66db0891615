"""The addresses of arrays' values.

An array must outlive its use. Its type and its number of values are checked here, so no slip in
Python can make a kernel read or write out of bounds.
"""

from fastmva._native._fastmva cimport Index


cdef extern from "distance/api.h" namespace "fastmva" nogil:
    ctypedef struct Table:
        const double* values
        Index rows, columns


# `codes` are those of `dtype.char`; a `count` of -1 is not checked.
cdef void* address(
    object array, const char* codes, int itemsize, Index count, bint writable
) except? NULL

# An array of float64, whose `values` are not set.
cdef object new_table(Index rows, Index columns, double** values)

# Numbers in one or two dimensions, as aligned float64 in C order; None for all else, and if that
# would take a copy of too many. A vector has 0 columns. The result must outlive `table`.
cdef object view_plain(data, Table* table, Index most_converted)


# Each of these gives NULL for None.
cdef inline const double* doubles(object array, Index count) except? NULL:
    return <const double*>address(array, "d", 8, count, False)


cdef inline double* doubles_out(object array, Index count) except? NULL:
    return <double*>address(array, "d", 8, count, True)


cdef inline const Index* indices(object array, Index count) except? NULL:
    return <const Index*>address(array, "lq", 8, count, False)


cdef inline Index* indices_out(object array, Index count) except? NULL:
    return <Index*>address(array, "lq", 8, count, True)


cdef inline void* reals(object array, Index count, bint writable) except? NULL:
    return address(array, "df", array.itemsize, count, writable)
