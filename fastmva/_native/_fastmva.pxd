from libc.stdint cimport int64_t
from libcpp cimport bool as boolean

ctypedef int64_t Index


cdef extern from "base/host.h" namespace "fastmva":
    ctypedef struct Host:
        void* state
        int (*threads)(void* state) noexcept nogil
        boolean (*carry_on)(void* state, double done) noexcept nogil


cdef class Call:
    cdef Host host
    cdef str label
    cdef object progress, error


cdef const void* kernel_table(str topic) except NULL

# For a run of microseconds, which keeps the GIL and has no use for threads, progress or Ctrl-C.
cdef Host brief_host() noexcept
