cimport cython

from libc.math cimport INFINITY, exp, log

from permsmith._kernels._signals cimport heed_signals
from permsmith._kernels._views cimport Reals, Rows

@cython.final
cdef class Insertion:
    cdef Reals before
    cdef int lowest, width
    cdef Reals log_splits, log_factorials
    cpdef Py_ssize_t list_ways(self, int m, int bad, Reals weights, Rows ways) noexcept nogil
    cdef double _log_binomial(self, int n, int k) noexcept nogil
