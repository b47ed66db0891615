"""The address of an array's values, at a tenth of the cost of a typed memoryview.

The array must outlive its use. Its type and its number of values are checked here, so no slip in
Python can make a kernel read or write out of bounds.
"""

from cpython.buffer cimport (
    PyBUF_C_CONTIGUOUS,
    PyBUF_FORMAT,
    PyBUF_WRITABLE,
    PyBuffer_Release,
    PyObject_GetBuffer,
)
from libc.string cimport strchr

from fastmva._native._fastmva cimport Index


# `codes` are the struct module's; a `count` of -1 is not checked.
cdef inline void* address(
    object array, const char* codes, int itemsize, Index count, bint writable
) except? NULL:
    cdef Py_buffer view
    if array is None:
        return NULL
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | writable * PyBUF_WRITABLE)
    cdef void* values = view.buf
    cdef bint fits = (
        view.itemsize == itemsize
        and strchr(codes, view.format[0]) != NULL
        and (count < 0 or view.len == count * itemsize)
    )
    PyBuffer_Release(&view)
    if not fits:
        raise ValueError("An array has the wrong type or size for its kernel.")
    return values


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
