"""Marshalling for src_c/hierarchy/trees. Each kernel checks the linkage that it is given."""

from libcpp.string cimport string
from libcpp.vector cimport vector

from fastmva._native._fastmva cimport Call, Host, Index, kernel_table
from fastmva._native.arrays cimport doubles, doubles_out, indices_out
from fastmva._native.distance cimport Source, SourceSpec


cdef extern from "hierarchy/trees/api.h" namespace "fastmva::trees" nogil:
    ctypedef struct LinkageMatrix:
        const double* values
        Index rows, leaves

    ctypedef struct Truncation:
        Index first_row, last_level

    ctypedef struct Layout:
        Index* tips
        Index* links
        Index* gaps
        double* x

    cppclass TreeKernels:
        void check(const LinkageMatrix&) except +
        void peaks(const LinkageMatrix&, double*) except +
        void ranks(const LinkageMatrix&, double*) except +
        void cut(
            const Host&, const LinkageMatrix&, const double*, const double*, Index, Index*
        ) except +
        void leaf_order(const LinkageMatrix&, Index*) except +
        Index lay_out(const LinkageMatrix&, Truncation, const Layout&) except +
        string newick(const LinkageMatrix&, const vector[string]&) except +
        void cophenet(const Host&, const LinkageMatrix&, double*) except +
        double cophenetic_correlation(const Host&, const SourceSpec&, const LinkageMatrix&) except +
        void optimal_order(const Host&, const SourceSpec&, const LinkageMatrix&, Index*) except +
        void diana(const Host&, const SourceSpec&, double*) except +


cdef extern from "Python.h":
    bint PyGC_Disable()
    bint PyGC_Enable()


cdef TreeKernels* kernels = <TreeKernels*>kernel_table("trees")


cdef LinkageMatrix partial(Z, Index leaves) except *:
    return LinkageMatrix(doubles(Z, 4 * len(Z)), len(Z), leaves)


cdef LinkageMatrix whole(Z, Index leaves) except *:
    return LinkageMatrix(doubles(Z, 4 * (leaves - 1)), leaves - 1, leaves)


def check(Z, Index leaves):
    kernels.check(partial(Z, leaves))


def peaks(Z, Index leaves, out):
    kernels.peaks(partial(Z, leaves), doubles_out(out, len(Z)))


def ranks(Z, out):
    kernels.ranks(whole(Z, len(Z) + 1), doubles_out(out, len(Z)))


def cut(Z, Index leaves, keys, limits, labels):
    cdef LinkageMatrix matrix = partial(Z, leaves)
    cdef Index cuts = len(limits)
    cdef const double* of_rows = doubles(keys, matrix.rows)
    cdef const double* of_cuts = doubles(limits, cuts)
    cdef Index* out = indices_out(labels, cuts * leaves)
    cdef Call call = Call("cutting")
    with call, nogil:
        kernels.cut(call.host, matrix, of_rows, of_cuts, cuts, out)


def leaf_order(Z, out):
    kernels.leaf_order(whole(Z, len(out)), indices_out(out, len(out)))


def lay_out(Z, Index first_row, Index last_level, tips, links, gaps, x):
    cdef Index rows = len(Z)
    cdef Layout layout = Layout(
        indices_out(tips, rows + 1),
        indices_out(links, rows),
        indices_out(gaps, rows),
        doubles_out(x, 2 * rows + 1),
    )
    return kernels.lay_out(whole(Z, rows + 1), Truncation(first_row, last_level), layout)


def corner_lists(x, y):
    """Each link's corners as lists, as `tolist` gives them, but with equal corners as one object.

    The collector would walk the growing lists again and again. The GIL is held, so no other thread
    sees it paused.
    """
    cdef Index link, count = len(x)
    cdef const double* xs = doubles(x, 4 * count)
    cdef const double* ys = doubles(y, 4 * count)
    cdef list across = [], up = []
    cdef object left, right, top, ground = 0.0
    cdef bint was_collecting = PyGC_Disable()
    try:
        for link in range(count):
            left, right = xs[4 * link], xs[4 * link + 3]
            across.append([left, left, right, right])
            top = ys[4 * link + 1]
            left = <object>ys[4 * link] if ys[4 * link] else ground
            right = <object>ys[4 * link + 3] if ys[4 * link + 3] else ground
            up.append([left, top, top, right])
    finally:
        if was_collecting:
            PyGC_Enable()
    return across, up


def newick(Z, names):
    cdef LinkageMatrix matrix = whole(Z, len(Z) + 1)
    cdef vector[string] words = [str(name).encode("utf-8", "surrogatepass") for name in names]
    cdef string text
    with nogil:
        text = kernels.newick(matrix, words)
    return text.decode("utf-8", "surrogatepass")


def cophenet(Z, out):
    cdef LinkageMatrix matrix = whole(Z, len(Z) + 1)
    cdef double* condensed = doubles_out(out, matrix.rows * matrix.leaves // 2)
    cdef Call call = Call("cophenet")
    with call, nogil:
        kernels.cophenet(call.host, matrix, condensed)


def cophenetic_correlation(Source source not None, Z):
    cdef LinkageMatrix matrix = whole(Z, source.size)
    cdef double correlation
    cdef Call call = Call("cophenetic correlation")
    with call, nogil:
        correlation = kernels.cophenetic_correlation(call.host, source.spec, matrix)
    return correlation


def optimal_order(Source source not None, Z, swapped):
    cdef LinkageMatrix matrix = whole(Z, source.size)
    cdef Index* out = indices_out(swapped, matrix.rows)
    cdef Call call = Call("ordering leaves")
    with call, nogil:
        kernels.optimal_order(call.host, source.spec, matrix, out)


def diana(Source source not None, Z):
    cdef double* out = doubles_out(Z, 4 * (source.size - 1))
    cdef Call call = Call("diana")
    with call, nogil:
        kernels.diana(call.host, source.spec, out)
