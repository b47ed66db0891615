"""A script that prints how many passes each linkage makes over a memory-mapped matrix, on Linux.

All of the map but the stretches last read is kept unreadable, so that moving on is a fault.
"""

import ctypes
import itertools
import json
import mmap
import signal
import sys

import numpy as np

import fastmva

STRETCH = 1 << 18
SA_SIGINFO = 4
#: The faulting address is the third word of a siginfo_t.
Handler = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.POINTER(ctypes.c_size_t * 3), ctypes.c_void_p)
libc = ctypes.CDLL(None)


class SignalAction(ctypes.Structure):
    _fields_ = (
        ("handler", Handler),
        ("mask", ctypes.c_char * 128),
        ("flags", ctypes.c_int),
        ("restorer", ctypes.c_void_p),
    )


def count_passes(path, method):
    matrix = np.load(path, mmap_mode="r")
    start, size, visits = matrix.ctypes.data - matrix.offset, matrix.offset + matrix.nbytes, []

    def protect(offset, length, access):
        length = ctypes.c_size_t(min(length, size - offset))
        assert libc.mprotect(ctypes.c_void_p(start + offset), length, access) == 0

    @Handler
    def move_on(_signal, information, _context):
        if not 0 <= (offset := information.contents[2] - start) < size:
            libc.abort()
        visits.append(offset // STRETCH)
        protect(0, size, 0)
        for stretch in visits[-2:]:  # one vector may lie across two
            protect(stretch * STRETCH, STRETCH, mmap.PROT_READ)

    action = SignalAction(move_on, b"", SA_SIGINFO)
    assert libc.sigaction(signal.SIGSEGV, ctypes.byref(action), None) == 0
    protect(0, size, 0)
    with fastmva.config(threads=1):
        fastmva.linkage(matrix, method)
    assert len(set(visits)) == -(-size // STRETCH)
    return 1 + sum(after < before for before, after in itertools.pairwise(visits))


if __name__ == "__main__":
    print(json.dumps({method: count_passes(sys.argv[1], method) for method in sys.argv[2:]}))
