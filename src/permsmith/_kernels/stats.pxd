from permsmith._kernels._intrinsics cimport count_ones
from permsmith._kernels._signals cimport heed_signals
from permsmith._kernels._views cimport Bytes, Ints, Longs, Rows, Words

ctypedef const long long[::1] ConstLongs

cdef class PatternSearch:
    cdef Rows rows
    cdef int k
    cdef int[9] under, over
    cdef int[11] chosen
    cdef int floors  # A bit for each entry that bounds a later one from below.
    cdef int ceilings
    cdef long long budget  # Of entries to look at, in one row.
    cdef long long spent
    cdef inline bint _occurs(self, Py_ssize_t row) noexcept nogil
    cdef inline bint _extends(self, Py_ssize_t row, int entry, int start, int stop) noexcept nogil
