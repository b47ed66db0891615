"""Picks the instruction set, loads its kernels, and hosts each call to them.

threadpoolctl finds this module by its file's name.
"""

import ctypes
import os
from importlib.util import find_spec

from cpython.exc cimport PyErr_CheckSignals

from fastmva._base.progress import Progress
from fastmva._base.settings import thread_count


cdef extern from "base/processor.h" namespace "fastmva":
    bint has_avx2()
    bint has_avx512()

ctypedef const void* (*Publisher)() noexcept

LEVELS = ("baseline", *["avx2"] * has_avx2(), *["avx512"] * has_avx512())
LEVEL = os.environ.get("FASTMVA_SIMD") or LEVELS[len(LEVELS) - 1]
if LEVEL not in LEVELS:
    raise ImportError(f"FASTMVA_SIMD is {LEVEL!r}, but this processor has {', '.join(LEVELS)}.")

cdef object library = ctypes.CDLL(find_spec(f"fastmva._native.kernels_{LEVEL}").origin)


cdef const void* kernel_table(str topic) except NULL:
    cdef size_t address = ctypes.cast(library[f"fastmva_{topic}_kernels"], ctypes.c_void_p).value
    return (<Publisher>address)()


cdef class Call:
    """Surrounds a kernel's run. What stopped it, such as Ctrl-C, is raised on the way out."""

    def __cinit__(self, str label):
        self.label = label
        self.host = Host(<void*>self, count_threads, carry_on)

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        if self.progress is not None:
            self.progress.close()
        if self.error is not None:
            error, self.error = self.error, None
            raise error from None


cdef int count_threads(void* state) noexcept with gil:
    try:
        return thread_count()
    except BaseException as error:
        (<Call>state).error = error
        return 0


cdef boolean carry_on(void* state, double done) noexcept with gil:
    cdef Call call = <Call>state
    try:
        PyErr_CheckSignals()
        if call.progress is None:
            call.progress = Progress(call.label)
        call.progress.report(done)
    except BaseException as error:
        call.error = error
    return call.error is None


cdef Host brief_host() noexcept:
    return Host(NULL, one_thread, never_stop)


cdef int one_thread(void* state) noexcept nogil:
    return 1


cdef boolean never_stop(void* state, double done) noexcept nogil:
    return True
