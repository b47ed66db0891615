"""NumPy's C interface, which costs a small call a fraction of what memoryviews do."""

cimport numpy as cnp
from libc.string cimport strchr

from fastmva._base.tables import bare_cells

cnp.import_array()

cdef object ndarray = cnp.ndarray
# Larger tables of truth values are not worth turning into float64.
cdef Index MOST_TRUTHS = 4096


cdef void* address(
    object array, const char* codes, int itemsize, Index count, bint writable
) except? NULL:
    if array is None:
        return NULL
    cdef cnp.ndarray given = array
    if not (
        (cnp.PyArray_ISCARRAY(given) if writable else cnp.PyArray_ISCARRAY_RO(given))
        and cnp.PyArray_ITEMSIZE(given) == itemsize
        and strchr(codes, given.descr.type) != NULL
        and (count < 0 or cnp.PyArray_SIZE(given) == count)
    ):
        raise ValueError("An array has the wrong type, layout or size for its kernel.")
    return cnp.PyArray_DATA(given)


cdef object new_table(Index rows, Index columns, double** values):
    cdef cnp.npy_intp[2] shape = [rows, columns]
    cdef cnp.ndarray table = cnp.PyArray_SimpleNew(2, shape, cnp.NPY_DOUBLE)
    values[0] = <double*>cnp.PyArray_DATA(table)
    return table


cdef object view_plain(data, Table* table, Index most_converted):
    if type(data) is not ndarray:
        data = bare_cells(data)
        if data is None:
            return None
    cdef cnp.ndarray cells = <cnp.ndarray>data
    cdef Index count = cnp.PyArray_SIZE(cells)
    cdef char kind = cells.descr.kind
    if not (count and 1 <= cells.ndim <= 2):
        return None
    if cnp.PyArray_TYPE(cells) != cnp.NPY_DOUBLE or not cnp.PyArray_ISCARRAY_RO(cells):
        if kind not in b"biuf" or count > (MOST_TRUTHS if kind == b"b" else most_converted):
            return None
        cells = cnp.PyArray_FROM_OTF(
            cells, cnp.NPY_DOUBLE, cnp.NPY_ARRAY_IN_ARRAY | cnp.NPY_ARRAY_FORCECAST
        )
    table[0] = Table(
        <double*>cnp.PyArray_DATA(cells), cells.shape[0], cells.shape[1] if cells.ndim == 2 else 0
    )
    return cells
